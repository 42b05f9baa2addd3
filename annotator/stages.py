"""The stages of background work, as progress bars name them."""

from django.utils.translation import gettext_lazy as _

STAGES = {
    "read": _("Reading laws"),
    "link": _("Resolving citations"),
    "index": _("Indexing for search"),
    "suggest": _("Pre-annotating"),
}
