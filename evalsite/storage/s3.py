"""Pictures in an S3 bucket. Only this site reads them, so the bucket stays private."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import ContentFile
from storages.backends.s3 import S3Storage

from evalsite.errors import InputError


class BucketError(OSError, InputError):
    """To code it is a failing disk, and to a command's user one sentence."""

    def __init__(self, problem: str) -> None:
        OSError.__init__(self, errno.EIO, problem)

    def __str__(self) -> str:
        return str(self.strerror)


class Bucket(S3Storage):  # type: ignore[misc]
    client_config = Config(
        connect_timeout=5,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 3},
        max_pool_connections=32,
        # Not every look-alike knows the newer checksums.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    transfer_config = TransferConfig(use_threads=False)

    def names_under(self, folder: str) -> set[str]:
        start = self._normalize_name(folder)
        with self._explained():
            return {
                folder + each.key.removeprefix(start) for each in self.bucket.objects.filter(Prefix=start)
            }

    def exists(self, name: str) -> bool:
        with self._explained():
            return bool(super().exists(name))

    def delete(self, name: str) -> None:
        with self._explained():
            super().delete(name)

    def _open(self, name: str, mode: str = "rb") -> "ContentFile[bytes]":
        """One request, where the library makes three and leaves the last to whoever reads."""
        with self._explained():
            found = self.bucket.meta.client.get_object(
                Bucket=self.bucket_name, Key=self._normalize_name(name)
            )
            return ContentFile(found["Body"].read(), name)

    def _save(self, name: str, content: Any) -> str:
        with self._explained():
            return str(super()._save(name, content))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            code = error.response["Error"]["Code"]
            if code == "NoSuchKey":
                raise FileNotFoundError(errno.ENOENT, f"{self._title} lacks the file") from error
            raise BucketError(f"{self._title} answered {code}") from error
        except (BotoCoreError, Boto3Error) as error:
            raise BucketError(f"{self._title} is out of reach ({type(error).__name__})") from error

    @property
    def _title(self) -> str:
        return f"The bucket {self.bucket_name} (REFSTUDY_FILES)"
