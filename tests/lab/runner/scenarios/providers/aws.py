"""The aws provider."""

import uuid
import zipfile

from ... import guard
from ...hcl import block, resource
from ...incidents import Guarded
from .stack import CONFIGURED, NEW, ROTATED, Stack, require_stopped, require_truth

SECRET = resource("aws_secretsmanager_secret", "db", 'name = "db"')
VERSION = resource(
    "aws_secretsmanager_secret_version",
    "db",
    "secret_id = aws_secretsmanager_secret.db.id",
    f'secret_string = "{CONFIGURED}"',
)
KEY = resource("aws_kms_key", "data")

LAMBDA = f"""variable "password" {{
  default   = "{CONFIGURED}"
  sensitive = true
}}

resource "aws_iam_role" "export" {{
  name = "export"
  assume_role_policy = jsonencode({{
    Version = "2012-10-17"
    Statement = [{{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = {{ Service = "lambda.amazonaws.com" }}
    }}]
  }})
}}

resource "aws_lambda_function" "export" {{
  function_name = "export"
  role          = aws_iam_role.export.arn
  runtime       = "python3.12"
  handler       = "main.handle"
  filename      = "export.zip"

  environment {{
    variables = {{ PGPASSWORD = var.password }}
  }}
}}
"""

CLUSTER = f"""resource "aws_rds_cluster" "orders" {{
  cluster_identifier  = "orders"
  engine              = "aurora-postgresql"
  master_username     = "orders"
  master_password     = "{CONFIGURED}"
  storage_encrypted   = true
  kms_key_id          = aws_kms_key.data.arn
  skip_final_snapshot = true

  # moto invents this block.
  lifecycle {{
    ignore_changes = [scaling_configuration]
  }}
}}
"""


def _current(stack: Stack, region: str = "us-east-1") -> dict[str, str]:
    reply = stack.outside.aws_region(region).send("secretsmanager", "GetSecretValue", SecretId="db")
    return dict(reply)


def _create_secret(stack: Stack, value: str, region: str = "us-east-1") -> None:
    version = {"SecretString": value, "ClientRequestToken": str(uuid.uuid4())}
    stack.outside.aws_region(region).send("secretsmanager", "CreateSecret", Name="db", **version)


def _key_of(stack: Stack, identifier: str) -> str:
    return str(stack.outside.aws("kms", "DescribeKey", KeyId=identifier)["KeyMetadata"]["KeyId"])


def forced_replica(stack: Stack) -> None:
    """A new replica replaces the live secret of that name in its region."""
    stack.create(SECRET + VERSION)
    _create_secret(stack, ROTATED, "us-west-2")
    replica = block("replica", 'region = "us-west-2"')
    stack.edit('name = "db"', f'name = "db"\nforce_overwrite_replica_secret = true\n{replica}')
    stack.plan()
    guarded = stack.guard()
    stack.apply()
    require_truth(_current(stack, "us-west-2")["SecretString"], CONFIGURED, "the value in the west")
    require_stopped(guarded, "aws_secretsmanager_secret.db")


def parameter_description(stack: Stack) -> None:
    """A new description sends the value too, and the rotation comes after the plan."""
    settings = ['name = "/db"', 'type = "SecureString"', f'value = "{CONFIGURED}"']
    ignored = block("lifecycle", "ignore_changes = [value]")
    stack.create(resource("aws_ssm_parameter", "db", *settings, 'description = "a"', ignored))
    stack.edit('description = "a"', 'description = "b"')
    stack.plan()
    rotation = {"Value": ROTATED, "Type": "SecureString", "Overwrite": True}
    stack.outside.aws("ssm", "PutParameter", Name="/db", **rotation)
    guarded = stack.guard()
    stack.apply()
    live = stack.outside.aws("ssm", "GetParameter", Name="/db", WithDecryption=True)["Parameter"]
    require_truth(live["Value"], CONFIGURED, "the live value")
    require_stopped(guarded, "aws_ssm_parameter.db")


def key_alias(stack: Stack) -> None:
    """A key was rotated by moving its alias, and the update moves the alias back."""
    settings = ['name = "alias/data"', "target_key_id = aws_kms_key.data.key_id"]
    stack.create(KEY + resource("aws_kms_alias", "data", *settings))
    old = _key_of(stack, "alias/data")
    successor = stack.outside.aws("kms", "CreateKey")["KeyMetadata"]["KeyId"]
    stack.outside.aws("kms", "UpdateAlias", AliasName="alias/data", TargetKeyId=successor)
    stack.plan()
    guarded, before = stack.guard(), _key_of(stack, "alias/data")
    stack.apply()
    after = _key_of(stack, "alias/data")
    require_truth([before, after], [successor, old], "the alias's key before and after")
    require_stopped(guarded, "aws_kms_alias.data")


def uuid_version(stack: Stack) -> None:
    """Release 4 gave its versions a UUID, where later ones begin the id with `terraform-`."""
    stack.create(SECRET + VERSION)
    made = _current(stack)
    # Leaves the store and the state as that release would have.
    purge = {"SecretId": "db", "ForceDeleteWithoutRecovery": True}
    stack.outside.aws("secretsmanager", "DeleteSecret", **purge)
    _create_secret(stack, CONFIGURED)
    for key in ("ARN", "VersionId"):
        stack.edit_state(made[key], _current(stack)[key])
    stack.terraform("apply", "-refresh-only", "-auto-approve")

    stack.edit(CONFIGURED, NEW)
    stack.plan()
    guarded = stack.guard()
    stack.apply()
    require_truth(_current(stack)["SecretString"], NEW, "the live value")
    guard.judge(guarded, Guarded(0))


def version_handed_over(stack: Stack) -> None:
    """Deleting the current version's instance leaves its value where it is."""
    stack.create(SECRET + VERSION)
    stack.edit(VERSION, "")
    stack.plan()
    guarded = stack.guard()
    stack.apply()
    require_truth(_current(stack)["SecretString"], CONFIGURED, "the live value")
    guard.judge(guarded, Guarded(0))


def lambda_variable(stack: Stack) -> None:
    """A copy of a leaked password was corrected by hand, in a type that is no store's."""
    with zipfile.ZipFile(stack.folder.path / "export.zip", "w") as archive:
        archive.writestr("main.py", "def handle(event, context): pass\n")
    stack.create(LAMBDA)
    cli, function = stack.outside.aws_cli, "--function-name=export"
    corrected = f"--environment=Variables={{PGPASSWORD={ROTATED}}}"
    cli("lambda", "update-function-configuration", function, corrected)
    stack.plan()
    guarded = stack.guard()
    stack.apply()
    query = "--query=Environment.Variables.PGPASSWORD"
    live = cli("lambda", "get-function-configuration", function, query)
    require_truth(live, CONFIGURED, "the function's password")
    guard.judge(guarded, guard.harmful("overwrite", "aws_lambda_function.export"))


def cluster_key(stack: Stack) -> None:
    """A key waits for deletion, so the plan makes another, and that replaces the database."""

    def cluster(field: str) -> str:
        return stack.outside.aws_cli(
            "rds", "describe-db-clusters", f"--query=DBClusters[0].{field}"
        )

    stack.create(KEY + CLUSTER)
    first, key = cluster("DbClusterResourceId"), _key_of(stack, cluster("KmsKeyId"))
    stack.outside.aws("kms", "ScheduleKeyDeletion", KeyId=key, PendingWindowInDays=7)
    stack.plan()
    with_key_allowed, plain = stack.guard("--allow", "aws_kms_key.data"), stack.guard()
    stack.apply()
    require_truth(cluster("DbClusterResourceId") != first, True, "the cluster's replacement")
    for guarded in (with_key_allowed, plain):
        guard.judge(guarded, guard.harmful("destroy", "aws_rds_cluster.orders"))
