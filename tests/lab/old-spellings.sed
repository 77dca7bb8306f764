# The old releases' names for the same arguments. The runner reads these lines too, so keep to plain text.
s/resource_provider_registrations = "none"/skip_provider_registration = true/
s/rbac_authorization_enabled/enable_rbac_authorization/
