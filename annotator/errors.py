"""Why a person's action was not carried out. Nothing has been saved when one of these is raised."""


class RefusedError(Exception):
    """The request itself is wrong."""

    status = 400


class ConflictError(RefusedError):
    """The request was right when it was made, but the task has moved on."""

    status = 409


def first_error(errors: object, field: str = "") -> str:
    """The first message in a serializer's nested errors, with the name of its field."""
    if isinstance(errors, dict):
        name, inner = next(iter(errors.items()))
        return first_error(inner, field if name == "non_field_errors" or isinstance(name, int) else name)
    if isinstance(errors, list):
        return first_error(next(filter(None, errors)), field)
    return f"{field}: {errors}" if field else str(errors)
