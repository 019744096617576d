!($9 in sent) { order[++statuses] = $9 }
{ sent[$9] += $10 }
END { for (i = 1; i <= statuses; i++) printf "%s %.0f\n", order[i], sent[order[i]] }
