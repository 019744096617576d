"""The functions that large programs are made of, each in HHY, Lua and Python.

Every one maps an Int to an Int. `$name` is its name, `$a` to `$c` are numbers, `$key` and `$text` are
words, and `$callee` is an earlier function.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Twins:
    hhy: str
    lua: str
    py: str


LOOP = Twins(
    """fn $name(limit) {
    let mut total = $a
    for i in 0..limit {
        if i % $b == 0 {
            total = total + i * $c
        } else {
            total = total + 1
        }
    }
    return total
}
""",
    """function M.$name(limit)
    local total = $a
    for i = 0, limit - 1 do
        if i % $b == 0 then
            total = total + i * $c
        else
            total = total + 1
        end
    end
    return total
end
""",
    """def $name(limit: int) -> int:
    total = $a
    for i in range(limit):
        if i % $b == 0:
            total += i * $c
        else:
            total += 1
    return total
""",
)

RECORD = Twins(
    """fn $name(id) {
    let entry = {
        id: id,
        $key: id * $b + $a,
        label: "$text",
    }
    if entry.$key > $c and entry.label != "" {
        return entry.$key - entry.id
    }
    return length(entry.label)
}
""",
    """function M.$name(id)
    local entry = {
        id = id,
        $key = id * $b + $a,
        label = "$text",
    }
    if entry.$key > $c and entry.label ~= "" then
        return entry.$key - entry.id
    end
    return #entry.label
end
""",
    """def $name(id: int) -> int:
    entry = {
        "id": id,
        "$key": id * $b + $a,
        "label": "$text",
    }
    if entry["$key"] > $c and entry["label"] != "":
        return entry["$key"] - entry["id"]
    return len(entry["label"])
""",
)

MESSAGE = Twins(
    """fn $name(code) {
    let mut message = "$text: "
    if code < $b {
        message = message + "low"
    } else if code < $c {
        message = message + to_string(code)
    } else {
        message = upper(message) + "$key"
    }
    return length(message)
}
""",
    """function M.$name(code)
    local message = "$text: "
    if code < $b then
        message = message .. "low"
    elseif code < $c then
        message = message .. tostring(code)
    else
        message = message:upper() .. "$key"
    end
    return #message
end
""",
    """def $name(code: int) -> int:
    message = "$text: "
    if code < $b:
        message += "low"
    elif code < $c:
        message += str(code)
    else:
        message = message.upper() + "$key"
    return len(message)
""",
)

PIPELINE = Twins(
    """fn $name(limit) {
    # The total of the steps that are not multiples.
    let total = 0..limit
        |> stream
        |> map { it * $c + $a }
        |> where { it % $b != 0 }
        |> sum
    return total
}
""",
    """function M.$name(limit)
    -- The total of the steps that are not multiples.
    local total = 0
    for i = 0, limit - 1 do
        local step = i * $c + $a
        if step % $b ~= 0 then total = total + step end
    end
    return total
end
""",
    """def $name(limit: int) -> int:
    # The total of the steps that are not multiples.
    steps = (i * $c + $a for i in range(limit))
    return sum(step for step in steps if step % $b != 0)
""",
)

TALLY = Twins(
    """fn $name(weight) {
    let mut totals = {}
    for word in ["$key", "$text", "other", "$key"] {
        let before = totals[word] ?? $a
        totals = put(totals, word, before + weight)
    }
    return totals.$key
}
""",
    """function M.$name(weight)
    local totals = {}
    for _, word in ipairs({ "$key", "$text", "other", "$key" }) do
        local before = totals[word] or $a
        totals[word] = before + weight
    end
    return totals.$key
end
""",
    """def $name(weight: int) -> int:
    totals = {}
    for word in ["$key", "$text", "other", "$key"]:
        totals[word] = totals.get(word, $a) + weight
    return totals["$key"]
""",
)

CALLER = Twins(
    """fn $name(size) {
    let mut results = []
    while length(results) < $b {
        try {
            results = append(results, $callee(size + $a))
        } catch problem {
            print("$text", problem)
            return 0
        }
    }
    return results[0] + length(results)
}
""",
    """function M.$name(size)
    local results = {}
    while #results < $b do
        local ok, result = pcall(M.$callee, size + $a)
        if not ok then
            print("$text", result)
            return 0
        end
        results[#results + 1] = result
    end
    return results[1] + #results
end
""",
    """def $name(size: int) -> int:
    results = []
    while len(results) < $b:
        try:
            results.append($callee(size + $a))
        except ValueError as problem:
            print("$text", problem)
            return 0
    return results[0] + len(results)
""",
)

LEAVES = [LOOP, RECORD, MESSAGE, PIPELINE, TALLY]
