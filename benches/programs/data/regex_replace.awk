{ gsub(/[0-9]+/, "N"); print }
