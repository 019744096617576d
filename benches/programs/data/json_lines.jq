reduce (inputs | select(.level == "error" and .user.plan != "free")) as $event
  (0; . + $event.millis + ($event.tags | length))
