/"(POST|PUT) \/api\/[a-z]+\/[0-9]*7 HTTP/ { matches++ }
END { print matches }
