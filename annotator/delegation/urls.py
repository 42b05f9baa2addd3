from django.urls import path

from annotator.delegation import views

app_name = "delegation"
urlpatterns = [
    path("<int:task_id>/search/", views.find_targets, name="search"),
    path("<int:task_id>/move/", views.move_target, name="move"),
    path("<int:task_id>/outside/", views.find_outside, name="outside"),
    path("keywords/", views.add_keyword, name="keyword"),
]
