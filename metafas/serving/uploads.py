"""Take uploads in, within limits and in memory alone, and give each a worker in turn."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

UPLOAD_SECONDS = 30


class Workers:
    """A request takes its place before its body is read, so memory is bounded by the number of places."""

    def __init__(self, count: int, queue: int) -> None:
        self._threads, self._places, self.taken = ThreadPoolExecutor(count), count + queue, 0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.taken >= self._places:
            raise HTTPException(503, "the queue is full; try again in a moment", {"Retry-After": "1"})
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    async def run[R](self, work: Callable[[], R]) -> R:
        return await asyncio.wrap_future(self._threads.submit(work))


async def read_upload(request: Request, max_bytes: int, max_files: int) -> list[tuple[str, bytes]]:
    """Each file of a form with its field's name, or else the whole body with an empty name."""
    too_large = HTTPException(413, f"the upload is larger than the limit of {max_bytes / 1e6:g} MB")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large

    async def blocks() -> AsyncGenerator[bytes]:
        size = 0
        async for block in request.stream():
            if (size := size + len(block)) > max_bytes:
                raise too_large
            yield block

    kind = request.headers.get("content-type", "").lower()
    if kind.startswith("application/json"):
        raise HTTPException(415, "send the picture's own bytes, as the body or as a form's file, and not JSON")
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            if not kind.startswith("multipart/form-data"):
                return [("", b"".join([block async for block in blocks()]))]
            parser = MultiPartParser(request.headers, blocks(), max_files=max_files, max_fields=20)
            parser.spool_max_size = max_bytes  # it would write a file of over 1 MB to the disk
            form = await parser.parse()
    except MultiPartException as error:
        raise HTTPException(400, error.message) from None
    except TimeoutError, ClientDisconnect:
        raise HTTPException(408, f"the upload did not arrive within {UPLOAD_SECONDS} seconds") from None
    files = [(name, await file.read()) for name, file in form.multi_items() if isinstance(file, UploadFile)]
    await form.close()
    if "box" in form:  # to pass over it would judge other faces than the caller thinks
        raise HTTPException(400, "give the box in the address, as ?box=X,Y,W,H")
    if not files:
        raise HTTPException(400, "the form has no whole file in it; with curl, write -F file=@selfie.jpg")
    return files
