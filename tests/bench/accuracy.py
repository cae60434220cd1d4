"""How right the tools are from kernel names alone. Eager traces record the truth: each kernel's module and op."""

import json
import re

from measure import output, records

HOST_FIELDS = ("op", "op_id", "shapes", "dtypes", "module", "step", "phase", "graph", "graph_pos", "correlation")


def names_only(kernels):
    return "".join(json.dumps({k: v for k, v in kernel.items() if k not in HOST_FIELDS}) + "\n"
                   for kernel in kernels).encode()


def call_of(kernel):
    """Vendors reach attention and convolution through ops of their own."""
    family = re.search("attention|convolution", kernel.get("op", ""))
    return kernel.get("module"), family[0] if family else (kernel.get("op"), json.dumps(kernel.get("shapes")))


def pairing(a, b):
    """Of the matches between kernels with a known op: how many are the same call, and how many there are."""
    kernels = records(f"trace-extract --as a --as b '{a}' '{b}'", "kernel")
    truth = {(k["trace"], k["id"]): k for k in kernels}
    pairs = records("layer-align --only --quiet", "pair", names_only(kernels))
    twins = [(truth["a", p["a"]["id"]], truth["b", p["b"]["id"]]) for p in pairs if p["status"] == "match"]
    judged = [call_of(x) == call_of(y) for x, y in twins if "op" in x or "op" in y]
    return sum(judged), len(judged)


def unclassified(path):
    kernels = records("kernel-classify --only --quiet", "kernel",
                      names_only(records(f"trace-extract '{path}'", "kernel")))
    return sum(k["own_us"] for k in kernels if k["class"] == "other") / sum(k["own_us"] for k in kernels)


def rows(corpus):
    for model in ("bert", "qwen1.5", "owlv2"):
        right, judged = pairing(*(corpus / f"pairs/{model}-{gpu}.json.gz" for gpu in ("mi300x", "h100")))
        yield f"pairing from names alone, {model}", f"{right} of {judged} matches right", ">= 99.5%", \
            right >= 0.995 * judged
    traces = output(f"ls '{corpus}'/pairs/*.gz '{corpus}'/kineto/*.gz").decode().splitlines()
    shares = sorted((unclassified(path), path.rsplit("/")[-1].removesuffix(".json.gz")) for path in traces)
    yield (f"unclassified time, worst two of {len(shares)}",
           ", ".join(f"{share:.1%} ({name})" for share, name in shares[:-3:-1]), "", None)
