"""The requests and replies, as the OpenAPI description gives them."""

from typing import Any, Literal

from pydantic import BaseModel, Field


class Face(BaseModel):
    verdict: Literal["live", "attack"]
    score: float
    x: int
    y: int
    width: int
    height: int


class Verdict(BaseModel):
    """The box is that of the face that decided, in pixels of the upright picture."""

    verdict: Literal["live", "attack", "retake", "no_face", "unreadable"] = Field(
        description="Only `live` should let a person in."
    )
    score: float | None = Field(description="Higher is more likely live. Only `live` and `attack` have one.")
    reason: str | None = Field(description="Why there is no score, in words for the person at the camera.")
    faces: int = Field(description="How many were judged.")
    x: int | None
    y: int | None
    width: int | None
    height: int | None
    face_results: list[Face]
    detector: str = Field(description="The digest of the detector that judged it.")
    threshold: float


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    detector: str
    teach: bool
    needs_token: bool


class Lesson(BaseModel):
    """Verdicts are in the order of the form's files."""

    detector: str = Field(description="The new detector's digest, by which it is tried and downloaded.")
    before: list[Verdict]
    after: list[Verdict]
    outcome: str = Field(description="Whether the detector is now better, the same or worse.")


class Failure(BaseModel):
    detail: str


FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": meaning}
    for status, meaning in {
        400: "The form or an option is malformed.",
        401: "The token is missing or wrong.",
        403: "The request came from another site's page.",
        408: "The upload was too slow.",
        413: "The upload has too many bytes, pixels, frames or faces.",
        415: "The body is JSON.",
        500: "The service failed. Do not let the person in.",
        503: "The queue is full. Try again.",
    }.items()
}
_FILE = {"type": "string", "format": "binary"}


def _body(**schemas: dict[str, Any]) -> dict[str, Any]:
    kinds = {"raw": "application/octet-stream", "form": "multipart/form-data"}
    return {"requestBody": {"required": True, "content": {kinds[k]: {"schema": v} for k, v in schemas.items()}}}


# The routes read their bodies themselves, so FastAPI cannot describe them.
ONE_FILE = _body(raw=_FILE, form={"type": "object", "properties": {"file": _FILE}, "required": ["file"]})
EXAMPLES = _body(
    form={"type": "object", "properties": dict.fromkeys(["live", "attack"], {"type": "array", "items": _FILE})}  # noqa: RUF024
)
