from rest_framework.pagination import CursorPagination


class ById(CursorPagination):
    """A cursor costs the same on the last page as on the first."""

    ordering = "id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000
