set -e
mkdir -p logs checkout .ssh
echo 'GET /' > logs/access.log
echo 'print(read_lines(path(args[0])) |> count)' > report.hhy
cp report.hhy checkout/
printf '[allow]\nread = ["./logs"]\n' > policy.toml
ssh-keygen -q -t ed25519 -N '' -C builder -f .ssh/id_ed25519
cp .ssh/id_ed25519.pub builder.pub
