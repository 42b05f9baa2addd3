from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotator.accounts import token_digest


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = User.objects.filter(api_token__digest=token_digest(key), is_active=True).first()
        if not user:
            raise AuthenticationFailed(_("The token is wrong or has been replaced."))
        return user, None
