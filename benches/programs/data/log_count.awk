/curl/ { matches++ }
END { print matches }
