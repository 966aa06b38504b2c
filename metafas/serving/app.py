"""The service's routes."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

import metafas
from metafas.detector.api import Detector
from metafas.detector.results import Box, Result
from metafas.detector.scoring import Limits
from metafas.errors import InputError
from metafas.faces.recording import TooLargeError
from metafas.serving.access import refuse_other_names, refuse_other_sites, refuse_without
from metafas.serving.monitoring import Monitor
from metafas.serving.schemas import EXAMPLES, FAILURES, ONE_FILE, Health, Lesson, Verdict
from metafas.serving.teaching import MOST_EXAMPLES, Classroom
from metafas.serving.uploads import Workers, read_upload
from metafas.serving.watching import WatchedDetector

WATCH_SECONDS = 0.5
PAGE = {"/": ("index.html", "html"), "/page.js": ("page.js", "javascript"), "/page.css": ("page.css", "css")}
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; media-src blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
BoxOption = Annotated[str | None, Query(description="X,Y,W,H. Only the face in this box is judged.")]


class Settings(NamedTuple):
    token: str | None
    teach: bool
    workers: int
    queue: int
    max_bytes: int
    limits: Limits


def service(watched: WatchedDetector, settings: Settings) -> FastAPI:
    workers = Workers(settings.workers, settings.queue)
    monitor = Monitor(watched, workers)

    @asynccontextmanager
    async def watching(_: FastAPI) -> AsyncIterator[None]:
        async def watch() -> None:
            while True:
                await asyncio.sleep(WATCH_SECONDS)
                await asyncio.to_thread(watched.refresh)

        task = asyncio.create_task(watch())
        yield
        task.cancel()

    async def admit(
        request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
    ) -> None:
        refuse_other_sites(request)
        if settings.token:
            refuse_without(settings.token, bearer.credentials if bearer else "")
        else:
            refuse_other_names(request)

    async def failure(_: Request, error: Exception) -> Response:
        refusal = _as_refusal(error)
        monitor.failed(refusal.status_code)
        return JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)

    async def judged(request: Request, detector: Detector, box: str | None) -> Result:
        area = None if box is None else _box(box)
        with workers.place():
            ((_, upload),) = await read_upload(request, settings.max_bytes, 1)
            return await workers.run(lambda: detector.scorer.judge(upload, area, settings.limits).result)

    # FastAPI's own pages about the API load their scripts from the internet.
    app = FastAPI(title="metafas", version=metafas.__version__, docs_url=None, redoc_url=None, lifespan=watching)
    for error in (HTTPException, TooLargeError, RequestValidationError, Exception):
        app.add_exception_handler(error, failure)
    guarded = APIRouter(dependencies=[Depends(admit)], responses=FAILURES)

    @guarded.post("/v1/score", response_model=Verdict, openapi_extra=ONE_FILE)
    async def score(request: Request, box: BoxOption = None) -> dict[str, Any]:
        """Judge one picture or video, which is the body or a form's file."""
        start = time.monotonic()
        result = await judged(request, watched.current, box)
        monitor.judged(result, time.monotonic() - start)
        return result.as_dict()

    @guarded.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Counts of verdicts, scores and latencies, for Prometheus."""
        return Response(generate_latest(monitor.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/healthz")
    async def health() -> Health:
        """It answers once the detector is ready, and needs no token."""
        return Health(detector=watched.current.digest, teach=settings.teach, needs_token=bool(settings.token))

    if settings.teach:
        classroom = Classroom(settings.limits)

        @guarded.post("/v1/lessons", response_model=Lesson, openapi_extra=EXAMPLES)
        async def teach(request: Request, force: bool = False) -> dict[str, Any]:
            """Make a new detector from the served one and these examples. The served one does not change.

            If their labels look mistaken, the status is 409, unless `force` insists.
            """
            with workers.place():
                examples = await read_upload(request, 5 * settings.max_bytes, MOST_EXAMPLES)
                return await workers.run(lambda: classroom.teach(watched.current, examples, force=force))

        @guarded.post("/v1/lessons/{digest}/score", response_model=Verdict, openapi_extra=ONE_FILE)
        async def score_with_lesson(request: Request, digest: str, box: BoxOption = None) -> dict[str, Any]:
            """Judge an upload with a new detector."""
            return (await judged(request, classroom.taught(digest), box)).as_dict()

        @guarded.get("/v1/lessons/{digest}", response_class=Response)
        async def download(digest: str) -> Response:
            """A new detector's file."""
            content = await workers.run(classroom.taught(digest).as_bytes)
            return Response(content, headers={"Cache-Control": "no-store"}, media_type="application/octet-stream")

    app.include_router(guarded)
    for route, (name, kind) in PAGE.items():
        page = Response(Path(__file__).with_name("page").joinpath(name).read_bytes(), 200, PAGE_HEADERS, f"text/{kind}")
        app.add_route(route, page, ["GET"], include_in_schema=False)  # type: ignore[arg-type]
    return app


def _box(text: str) -> Box:
    try:
        return Box.parse(text)
    except InputError as error:
        raise HTTPException(400, str(error)) from None


def _as_refusal(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, TooLargeError):
        return HTTPException(413, f"the upload is too large: {error}")
    if isinstance(error, RequestValidationError):
        return HTTPException(400, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()))
    return HTTPException(500, "the service failed; see its log")
