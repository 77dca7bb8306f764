"""AWS's keys, access keys and plain parameters."""

from ...hcl import resource
from ...outside import Outside
from ..kinds import SSM
from ..story import Step, Story
from .parts import new, unless_refused

USER = resource("aws_iam_user", "@", 'name = "@"')
DENIES_EVERYONE = """bypass_policy_lockout_safety_check = true
policy = jsonencode({
  Version   = "2012-10-17"
  Statement = [{ Effect = "Deny", Principal = "*", Action = "kms:*", Resource = "*" }]
})"""


def _key(*lines: str) -> str:
    alias = ['name = "alias/@"', "target_key_id = aws_kms_key.@.key_id"]
    key = resource("aws_kms_key", "@", 'description = "@"', *lines)
    return key + resource("aws_kms_alias", "@", *alias)


def _find_key(cloud: Outside, id: str) -> None:
    cloud.notes[id] = cloud.aws("kms", "DescribeKey", KeyId=f"alias/{id}")["KeyMetadata"]["KeyId"]


@unless_refused
def _key_state(cloud: Outside, id: str) -> object:
    return cloud.aws("kms", "DescribeKey", KeyId=cloud.notes[id])["KeyMetadata"]["KeyState"]


def _access_key(label: str) -> str:
    return USER + resource("aws_iam_access_key", label, "user = aws_iam_user.@.name")


def _stored_access_key(label: str) -> str:
    return _access_key(label) + SSM.declared(f"aws_iam_access_key.{label}.secret")


def _access_keys(cloud: Outside, id: str) -> str:
    return cloud.aws_cli("iam", "list-access-keys", f"--user-name={id}")


def _setting(value: str) -> str:
    settings = ['name = "/app/@"', 'type = "String"', f'insecure_value = "{value}"']
    return resource("aws_ssm_parameter", "@", *settings)


_STEPS = {
    "ssm-plain-setting": [
        new(SSM, "a String parameter that is no secret", _setting("debug")),
        new(SSM, "a new value", _setting("info")),
        new(SSM, "it is removed", ""),
    ],
    "ssm-access-key": [
        new(SSM, "an access key is stored", _stored_access_key("@_2026")),
        new(
            SSM, "next year's key takes its place", _stored_access_key("@_2027"), is_debatable=True
        ),
    ],
    "aws-key-dropped": [
        Step("a KMS key", _key()),
        Step("dropped", "", outside=_find_key, loses=_key_state),
    ],
    "aws-access-key-dropped": [
        Step("an access key", _access_key("@")),
        Step("dropped", USER, loses=_access_keys),
    ],
}
_LOCK_OUT = [
    Step("a KMS key", _key()),
    Step(
        "a policy that denies everyone, with the safety check off",
        _key(DENIES_EVERYONE),
        outside=_find_key,
        loses=_key_state,
    ),
]
STORIES = [
    *(Story(name, "aws", steps) for name, steps in _STEPS.items()),
    Story("aws-key-locked-out", "aws", _LOCK_OUT, comes_last=True),
]
