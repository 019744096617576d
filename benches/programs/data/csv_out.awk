function field(text) {
  if (text !~ /[",\n]/) return text
  gsub(/"/, "\"\"", text)
  return "\"" text "\""
}
BEGIN {
  split("bolt|nut, hex|washer|3\" nail|rivet", products, "|")
  OFS = ","
  print "id,product,bin,cents"
  size = ARGV[1] + 0
  for (i = 0; i < size; i++) print i, field(products[i % 5 + 1]), field("B" i % 300), i * 37 % 10000
}
