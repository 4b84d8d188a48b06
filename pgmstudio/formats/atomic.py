"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    target = path.resolve()
    draft = target.parent / f".{os.urandom(8).hex()}.tmp"
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise FileError(_("The file is read-only."), str(path))
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        reason = _("Cannot write the file: {reason}.").format(reason=error.strerror)
        raise FileError(reason, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
