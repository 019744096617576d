input | .events | "\(length) \(map(select(.millis > 900).user.id) | add)"
