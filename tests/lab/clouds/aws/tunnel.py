"""A proxy that ends each tunnel at moto. It opens no connection to anywhere.

Release 4 of the provider does not know AWS_ENDPOINT_URL, so it asks its proxy for AWS's own hosts.
"""

import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import BaseServer

# A wildcard stands for one label. The first is for global services, and the last for buckets.
DOMAINS = ("", "us-east-1.", "eu-west-1.", "s3.", "s3.us-east-1.")


def start(moto: BaseServer, lab: Path) -> int:
    """Returns its port. A client must trust `aws-tunnel.pem`."""
    context = _context(lab)

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self) -> None:
            if not self.path.endswith(".amazonaws.com:443"):
                self.send_error(502, "This proxy forwards nothing")
                return
            self.send_response_only(200, "Connection established")
            self.end_headers()
            with suppress(OSError), context.wrap_socket(self.connection, server_side=True) as inner:
                moto.finish_request(inner, self.client_address)

    proxy = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    proxy.socket.listen(256)
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    return proxy.server_port


def _context(lab: Path) -> ssl.SSLContext:
    certificate, key = lab / "aws-tunnel.pem", lab / "aws-tunnel.key"
    names = ",".join(f"DNS:*.{domain}amazonaws.com" for domain in DOMAINS)
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=lab"
    options = ["-addext", f"subjectAltName={names}", "-out", str(certificate), "-keyout", str(key)]
    subprocess.run([*request.split(), *options], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context
