"""What the relay must know of each version of the plugin protocol, by tfplugin5.proto and its successor."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Protocol:
    version: int
    # The names of three calls.
    get_schema: str
    configure: str
    stop: str

    @property
    def service(self) -> str:
        return f"/tfplugin{self.version}.Provider/"

    @property
    def maps_by_call(self) -> dict[str, set[int]]:
        """The fields of each reply that map a type's name to its schema."""
        return {
            # Resources, data sources, ephemeral resources, list resources and actions.
            self.get_schema: {2, 3, 8, 9, 11},
            "GetResourceIdentitySchemas": {1},
        }


PROTOCOLS = {
    "5": Protocol(5, "GetSchema", "Configure", "Stop"),
    "6": Protocol(6, "GetProviderSchema", "ConfigureProvider", "StopProvider"),
}
