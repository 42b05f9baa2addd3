"""The product's settings, on a throwaway data folder so that tests never touch a site's own."""

import atexit
import os
import shutil
import tempfile

if "ININ_TEST_DATA_DIR" not in os.environ:
    os.environ["ININ_TEST_DATA_DIR"] = tempfile.mkdtemp(prefix="inin-test-")
    atexit.register(shutil.rmtree, os.environ["ININ_TEST_DATA_DIR"], ignore_errors=True)
os.environ["ININ_DATA_DIR"] = os.environ["ININ_TEST_DATA_DIR"]
os.environ["DATABASE_URL"] = os.environ.get("ININ_TEST_DATABASE_URL", "")
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["CELERY_BROKER_URL"] = ""

from annotator.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ININ_PROCESSES = 1
LANGUAGE_CODE = "en"
