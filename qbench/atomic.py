"""Files that are never seen half written."""

import uuid
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old file or the whole new one, whenever this process dies."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
