"""SeaweedFS: a real S3 server, which checks signatures, conditional writes and customer keys."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ..folder import Folder
from .processes import PROGRAMS, free_ports, serving

ACCESS_KEY, SECRET_KEY = "lab", "s3cr3t-s3-0b7e"
BUCKET = "states"
READY = "Start Seaweed S3 API Server"


@contextlib.contextmanager
def backend(folder: Folder, settings: str = "") -> Iterator[str]:
    """A bucket that keeps versions. Only the backend's own settings lead to it."""
    parts = ("s3", "master", "volume", "filer")
    names = [f"{part}.port{protocol}" for part in parts for protocol in ("", ".grpc")]
    ports = free_ports(len(names))
    data = folder.private / "seaweedfs"
    data.mkdir()
    keys = [f"AWS_ACCESS_KEY_ID={ACCESS_KEY}", f"AWS_SECRET_ACCESS_KEY={SECRET_KEY}"]
    command: list[str | Path] = ["env", *keys, PROGRAMS / "weed", "server", "-s3", f"-dir={data}"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=16", "-volume.max=100", "-s3.port.iceberg=0"]
    command += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    url = f"http://127.0.0.1:{ports[0]}"
    with contextlib.ExitStack() as running:
        running.callback(_remove_sockets, ports)
        running.enter_context(serving(folder, command, lambda said: READY in said))
        aws = ["env", *keys, "aws", "s3api", f"--endpoint-url={url}", "--region=us-east-1"]
        folder.run(*aws, "create-bucket", f"--bucket={BUCKET}")
        versioning = "--versioning-configuration=Status=Enabled"
        folder.run(*aws, "put-bucket-versioning", f"--bucket={BUCKET}", versioning)
        yield f"""backend "s3" {{
  bucket                      = "{BUCKET}"
  key                         = "app.tfstate"
  region                      = "us-east-1"
  endpoints                   = {{ s3 = "{url}" }}
  access_key                  = "{ACCESS_KEY}"
  secret_key                  = "{SECRET_KEY}"
  use_lockfile                = true
  use_path_style              = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
{settings}
}}"""


def _remove_sockets(ports: list[int]) -> None:
    """SeaweedFS makes one for each port, in a place that no option changes."""
    for port in ports:
        for file in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
            file.unlink()
