"""What can be said of a keyword."""

from enum import StrEnum


class Verdict(StrEnum):
    TARGETS = "targets"  # answered by these provisions
    UNEXERCISED = "unexercised"  # no order has been made under it
    NOT_IMPORTED = "not_imported"  # its order exists but is not in the database
    LOCAL = "local"  # left to local governments
    OUTSIDE = "outside"  # answered by a notice or another document outside the national corpus
    UNSPECIFIED = "unspecified"  # imported gold that gives no target and no reason
    NOT_KEYWORD = "not_keyword"
