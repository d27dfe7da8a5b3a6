# One test replays this folder whole. The pytest plugin would replay it again, a step at a time.
collect_ignore = ["unlearnability"]
