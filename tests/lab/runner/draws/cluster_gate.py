"""A server with a cluster's certificate, which stands between its clients and the cluster."""

import ssl
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from ..backends.serving import Request, Response, serve
from ..stores.kubernetes import Cluster


def open_gate(
    cluster: Cluster, answer: Callable[[Request], Response], servers: ExitStack, kubeconfig: Path
) -> dict[str, str]:
    """Writes `kubeconfig`, and returns the variables that name it."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cluster.certificate, cluster.certificate.with_suffix(".key"))
    gate = servers.enter_context(serve(answer, tls, is_https=True))
    direct = f"https://127.0.0.1:{cluster.port}"
    kubeconfig.write_text(cluster.kubeconfig.read_text().replace(direct, gate))
    return dict.fromkeys(("KUBE_CONFIG_PATH", "KUBECONFIG"), str(kubeconfig))
