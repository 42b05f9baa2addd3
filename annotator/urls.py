from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.i18n import set_language

from annotator.views import account, annotate, gold, home, imports, laws

urlpatterns = [
    path("", home.home, name="home"),
    path("decided/", home.attention, name="attention"),
    path("sample/remove/", home.remove_sample, name="remove_sample"),
    path("annotate/", annotate.annotate, name="annotate"),
    path("annotate/<int:task_id>/", annotate.annotate, name="annotate"),
    path("annotate/decide/", annotate.decide, name="decide"),
    path("annotate/undo/", annotate.undo, name="undo"),
    path("laws/<slug:law_id>/", laws.law, name="law"),
    path("search/", laws.search_page, name="search"),
    path("import/", imports.import_page, name="import"),
    path("gold/", gold.gold_page, name="gold"),
    path("gold/<slug:kind>/", gold.upload, name="upload_gold"),
    path("gold/<slug:kind>.<slug:extension>", gold.download, name="download"),
    path("account/", account.account, name="account"),
    path("login/", LoginView.as_view(template_name="login.html", redirect_authenticated_user=True), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("api/", include("annotator.api.urls")),
    *(path(f"{app.rpartition('.')[2]}/", include(f"{app}.urls")) for app in settings.ININ_KINDS),
]
