from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from annotator.api import texts, work

urlpatterns = [
    path("", TemplateView.as_view(template_name="api.html"), name="api"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("laws/", texts.Laws.as_view()),
    path("provisions/", texts.Provisions.as_view()),
    path("search/", texts.Search.as_view()),
    path("tasks/", work.Tasks.as_view()),
    path("tasks/next/", work.NextTask.as_view()),
    path("tasks/<int:pk>/", work.OneTask.as_view()),
    path("keywords/", work.Keywords.as_view()),
    path("decisions/", work.Decisions.as_view()),
    path("decisions/undo/", work.Undo.as_view()),
    path("gold/<slug:kind>.<slug:extension>", work.Export.as_view()),
]
