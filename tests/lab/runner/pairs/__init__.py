"""Two states that share a module, drawn at random: two stacks, or two workspaces of one."""
