# One test replays each folder whole. The pytest plugin would replay them again, a step at a time.
collect_ignore = ["scaffold", "tanh-approximation", "unlearnability"]
