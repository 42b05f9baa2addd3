"""The stages of background work, as progress bars name them."""

from django.utils.translation import gettext_lazy as _

STAGES = {
    "read": _("Reading laws"),
    "link": _("Resolving citations"),
    "index": _("Indexing for search"),
    "mine": _("Gathering training pairs from citations"),
    "train": _("Training the dense encoder"),
    "embed": _("Indexing for dense search"),
    "suggest": _("Pre-annotating"),
}
