"""The routes that look at all namespaces at once, for whoever runs the server."""

from attrs import asdict, frozen
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from stilltrue.adapters.entrypoints.http.calls import ReadCall, Service
from stilltrue.adapters.entrypoints.http.problems import Refused
from stilltrue.adapters.entrypoints.http.schemas import shape
from stilltrue.application.results import Workload
from stilltrue.application.store import Store, context_of

router = APIRouter()


@frozen(kw_only=True)
class NamespaceStatus(Workload):
    """What a namespace has waiting. `error` says why its backlog isn't draining."""

    error: str | None


@router.get("/v1/status/namespaces", response_model=shape(list[NamespaceStatus]))
async def statuses(call: ReadCall) -> Response:
    """The backlog, its age and the reviews of each namespace that the token reaches."""
    work = call.service.work

    def survey(store: Store) -> list[NamespaceStatus]:
        found = []
        for name in call.reach(store):
            load = store.within(name).status()
            error = work.failures.get(name) if load.pending else None
            found.append(NamespaceStatus(**asdict(load), error=error))
        return found

    return await call.read(survey, work.surveys)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """Metrics for Prometheus. They cover every namespace, so the token must too."""
    service: Service = request.app.state.service
    if not request.state.grant.reaches_all:
        raise Refused(403, "forbidden", "Metrics need a token that is for every namespace.")

    def scrape(store: Store) -> bytes:
        loads = [store.within(name).status() for name in store.namespaces()]
        return service.metrics.scrape(loads, context_of(store).clock())

    body = await service.work.surveys.run(service.store, scrape)
    return Response(body, media_type=CONTENT_TYPE_PLAIN_0_0_4)
