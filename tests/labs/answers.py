"""What students might write for each task of the labs.

WRONG has slips in the solution: (its text, what is written in its place, words of the message that
must name the slip). A task's first slip also changes the output of the book's model.
RIGHT has the body of a second answer, written in another way.
"""

WRONG = {
    "ngrams": [
        ("- n + 1", "- n", "last n-gram is missing"),
        ("range(len(words) - n + 1)", "range(len(words))", "runs off the end"),
        ("range(len(words) - n + 1)", "range(0, len(words) - n + 1, n)", "overlap"),
        ("tuple(words", "' '.join(words", "must be a tuple"),
        ("Counter(", "list(", "Return a Counter"),
    ],
    "hits": [
        ("min(ours[gram], theirs[gram])", "ours[gram] * (gram in theirs)", "not clipped"),
        ("min(ours[gram], theirs[gram])", "gram in theirs", "more than once"),
        (", n), ngrams(reference, n)", ", 1), ngrams(reference, 1)", "n is not used"),
    ],
    "shares": [
        ("2 * precision * recall / (precision + recall)", "(precision + recall) / 2", "harmonic"),
        ("in_summary, found / in_reference", "in_reference, found / in_summary", "swapped"),
        ("/ (precision + recall)", "/ precision + recall", "brackets"),
        ("if not found", "if not in_summary", "divide by zero"),
    ],
    "lcs_length": [
        ("max(table[i - 1][j], table[i][j - 1])", "0", "may have gaps"),
        ("table[i - 1][j - 1] + 1", "max(table[i - 1][j], table[i][j - 1]) + 1", "matched twice"),
        ("] == b[", "] is b[", "not with `is`"),
        ("return table[-1][-1]", "return len(set(a) & set(b))", "same order"),
        (
            "return table[-1][-1]",
            "return len(a) and len(b) and (1 + lcs_length(a[1:], b[1:]) if a[0] == b[0] "
            "else max(lcs_length(a[1:], b), lcs_length(a, b[1:])))",
            "exponential",
        ),
    ],
    "paired_interval": [
        ("one - other", "other - one", "first less the second"),
        (
            "sum(random.choices(gaps, k=len(gaps)))",
            "(sum(random.choices(first, k=100)) - sum(random.choices(second, k=100)))",
            "not paired",
        ),
        ("one - other", "abs(one - other)", "keeps its sign"),
        ("means[int(0.025 * draws)],", "np.percentile(means, [0.025, 0.975]) #", "2.5 or 0.025"),
        ("len(gaps))) / len(gaps)", "400)) / 400", "Draw N stories each time"),
        ("sorted(", "list(", "ort the differences"),
        ("random.choices", "random.sample", "with replacement"),
        ("0.025 * draws)], means[int(0.975", "0.05 * draws)], means[int(0.95", "too narrow"),
    ],
    "windows": [
        ("in range(C)", "in reversed(range(C))", "oldest word"),
        (
            "torch.cat([y[:, i : i + T] for i in range(C)], dim=-1)",
            "y.unfold(1, C, 1).flatten(2)",
            "interleaved",
        ),
        ("- C + 1", "- C", "should be [2, 5, 12] here, but is [2, 4, 12]"),
        ("i + T", "-(C - 1 - i)", "stops at -0"),
    ],
    "score": [
        ("(1, 2)", "(1, 2) / keys.shape[-1] ** 0.5", "does not scale"),
        ("P.T", "P.reshape(-1, len(P))", "do not reshape"),
        ("g @ P.T", "P @ g", "the transpose of P"),
        ("keys.transpose(1, 2)", "keys.T", "reverses all three"),
        ("keys.transpose(1, 2)", "keys[0].T", "rows are mixed"),
    ],
    "smooth": [
        ("/ Q", "/ (2 * Q + 1)", "not by 2Q + 1"),
        ("(x * mask[..., None])", "x", "Padding leaks"),
        (
            "near.float() @ (x * mask[..., None])",
            "sum((x * mask[..., None]).roll(q, 1) for q in range(-Q, Q + 1))",
            "wraps round",
        ),
        ("(x * mask[..., None])", "x.mul_(mask[..., None])", "changed its input"),
    ],
    "attend": [
        (
            ".masked_fill(~mask[:, None], -math.inf)",
            "",
            "Padding gets weight: the mask is not used",
        ),
        ("-math.inf", "0", "Padding gets weight: a score of 0"),
        (
            ".masked_fill(~mask[:, None], -math.inf).softmax(dim=-1)",
            ".softmax(dim=-1) * mask[:, None]",
            "after the softmax",
        ),
        (
            ".masked_fill(~mask[:, None], -math.inf).softmax(dim=-1)",
            ".softmax(-1) * mask[:, None]; weights = weights / weights.sum(-1, keepdim=True)",
            "Mask before the softmax",
        ),
        ("~mask", "mask", "True on real words"),
        ("dim=-1", "dim=1", "over the story's words"),
        (
            ".softmax(dim=-1)",
            ".exp(); weights = weights / weights.sum(-1, keepdim=True)",
            "overflows",
        ),
        ("values, weights", "values", "must return the context [B, T, D] and the weights"),
    ],
    "greedy": [
        (
            "[0].max(dim=0)",
            "[0].topk(2).values[1], model([words])[0].topk(2).indices[1]",
            "likeliest word",
        ),
        ("return words, total", "return words", "Return a pair"),
        ("[words]", "[words[-1:]]", "the whole prefix. Only the toy"),
        ("total + float", "float", "last word's alone"),
        ("< max_length", "<= max_length", "one word too many"),
        (" and END not in words", "", "must stop at END"),
        ("return words,", "return tuple(w for w in words if w != END),", "END must stay"),
    ],
    "constrain": [
        ("list(prefix)", "list(prefix[-1:])", "not only its last"),
        ("< min_length", "<= min_length", "a step too long"),
        ("len(prefix)", "len(prefixes)", "not the prefixes"),
        ("allowed[row, list", "allowed[:, list", "another's row"),
        ("-math.inf", "0", "means certainty"),
        (".clone()", "", "changed its input"),
    ],
    "best_extensions": [
        ("torch.tensor(totals)[:, None] + ", "", "totals are not added"),
        ("log_p.shape[1]", "log_p.shape[0]", "not by K"),
        (" if total > -math.inf", "", "must be left out"),
        ("places.tolist()", "places", "takes no tensors"),
        ("min(k, len(extended))", "k", "fewer than k"),
    ],
    "beam_search": [
        (
            "prefixes[parent]",
            "prefixes[(len(beam) + len(finished)) % len(prefixes)]",
            "wrong prefix",
        ),
        ("return finished", "return max(finished, key=lambda each: each[1])", "a list of every"),
        ("while beam", "while beam and not finished", "stops at the first"),
        ("model(prefixes), k)", "model(prefixes), k - len(finished))", "beam stays smaller"),
        (
            "return finished",
            "return [each for each in finished if END in each[0]]",
            "must not be lost",
        ),
        ("model(prefixes)", "model([each[-1:] for each in prefixes])", "whole prefixes"),
        ("return finished", "return [each[::-1] for each in finished]", "in that order"),
        ("(words, total))", "(words, totals[parent] + total))", "added twice"),
        ("len(words) ==", "len(prefixes[parent]) ==", "its new word included"),
        ("[((), 0.0)]", "[((), 0.0)] * k", "one empty prefix"),
    ],
    "choose": [
        ("max(", "min(", "the worst"),
        ("len(found[0])", "(len(found[0]) - 1)", "must count END"),
        ("/ len", "* len", "Divide the total"),
    ],
    "elman": [
        ("sigmoid", "tanh", "has a sigmoid"),
        ("[y, h, c]", "[h, y, c]", "The order in W"),
        (" + b", "", "bias is missing"),
        ("W.T", "torch.cat([W.T[: -len(b)], W[:, -len(b) :]])", "A matrix is transposed"),
        (".sigmoid()", ".sigmoid().detach()", "gradient is lost"),
    ],
    "read": [
        ("@ values", "@ keys", "not of the keys"),
        ("scale * ", "", "scale is not used"),
        ("-math.inf", "0", "Padding gets weight"),
        ("(keys @ h[:, :, None])[:, :, 0]", "keys @ h[0]", "rows are mixed"),
        (
            ".masked_fill(~mask, -math.inf).softmax(dim=-1)",
            ".softmax(-1) * mask; weights = weights / weights.sum(-1, keepdim=True)",
            "Mask first",
        ),
    ],
    "unroll": [
        ("[h, c]", "[c, h]", "the state first"),
        (
            "h = cell(y, h, c)\n        features.append(torch.cat([h,",
            "new = cell(y, h, c)\n        features.append(torch.cat([new,",
            "Carry the new one on",
        ),
        ("h = cell(y, h, c)", "h = cell(y, h, c); c, _ = look(h)", "the old state chose"),
        ("cell(y, h, c)", "cell(y, h.detach(), c)", "back through time"),
        ("ys.unbind", "ys.roll(1, 1).unbind", "shifted already"),
    ],
    "spread": [
        ("mask.sum(dim=-1).log()", "math.log(mask.shape[1])", "not the padded length"),
        ("torch.xlogy(weights, weights)", "(weights * weights.log())", "0 times log 0"),
        ("torch.xlogy(weights, weights)", "(weights * weights.log()).where(mask, 0)", "words too"),
        ("mask.sum", "(weights > 0).sum", "Count n from the mask"),
    ],
    "to_ids": [
        ("len(ids) + story.index(word)", "UNK", "must not become UNK"),
        ("len(ids) + story", "story", "Add V"),
        ("story.index(word)", "{w: j for j, w in enumerate(story)}[word]", "first place"),
        (" if word in story else UNK", "", "in neither"),
    ],
    "share": [
        ("generated = F", "u = -u; generated = F", "reversed"),
        ("F.logsigmoid(-u)", "(1 - F.logsigmoid(u))", "not 1 - log s"),
        ("[..., None] + log_vocabulary", "[..., None] * log_vocabulary", "add the logarithms"),
        ("scores.log_softmax(dim=-1)", "scores", "do not sum to 1"),
        ("F.logsigmoid(-u)", "(1 - u.sigmoid()).log()", "stay in log space"),
        ("log_softmax(dim=-1)", "softmax(dim=-1).log()", "gradient NaN"),
        ("return generated, pointed", "return generated.exp(), pointed.exp()", "not probabilities"),
    ],
    "headline_loss": [
        (".masked_fill(target == PAD, 0)", "", "Padding counts"),
        (".sum(", ".mean(", "Sum over the steps"),
        ("target[..., None])[..., 0]", "target[:, None])[:, 0]", "its own numbers"),
        ("[generated, pointed]", "[pointed, generated]", "An id below V"),
        (
            "target[..., None]",
            "target.where(target < generated.shape[-1], UNK)[..., None]",
            "not generated as UNK",
        ),
        (
            "actions.gather(-1, target[..., None])[..., 0]",
            "(actions * F.one_hot(target, actions.shape[-1])).sum(-1)",
            "0 times -inf",
        ),
    ],
    "by_word": [
        ('"amax"', '"sum"', "Adding logarithms"),
        ('"amax"', '"amax", include_self=False', "overwrites generating"),
        (
            'generated.scatter_reduce(-1, columns, pointed, "amax")',
            "generated.maximum(generated.scatter(-1, columns, pointed))",
            "gets its last place",
        ),
        (
            'generated.scatter_reduce(-1, columns, pointed, "amax")',
            "generated.exp().scatter_add(-1, columns, pointed.exp()).log()",
            "pointer-generator",
        ),
    ],
    "k_max_pool": [
        (".sort().values", "", "order of place"),
        ("-math.inf", "0", "Padding is kept"),
        ("x.gather(-1, places)", "places", "Return the values"),
        ("x.gather(-1, places)", "real.topk(k, sorted=False).values", "order"),
        (
            "x.gather(-1, places)",
            "x[real >= real.topk(k).values[..., -1:]].view(places.shape)",
            "exactly k values",
        ),
    ],
    "inverted_loss": [
        ("argmin", "argmax", "the predicted label"),
        ("log_softmax(dim=-1)", "softmax(dim=-1).log()", "rounded to 0"),
        ("[:, 0]", ".mean()", "one loss for each review"),
    ],
    "gradient_times_input": [
        ("(gradient * s.detach()).sum", "gradient.norm", "gradient's length"),
        (".sum(dim=-1)", ".sum(dim=-1).abs()", "Keep the sign"),
        (
            "(gradient,) = torch.autograd.grad(loss(s).sum(), s)",
            "loss(s).sum().backward(); gradient = s.grad",
            "weights have gained",
        ),
        ("loss(s).sum()", "loss(s)", "sum the losses"),
        ("(gradient,)", "gradient", "unpack the tuple"),
        ("s.detach().requires_grad_()", "s.requires_grad_()", "now tracked"),
    ],
    "extract": [
        ("-abs(", "abs(", "least salient"),
        ("-abs(", "-(", "absolute value"),
        ("sorted(ranked[:m])", "ranked[:m]", "review's order"),
    ],
    "leave_one_out": [
        ("[s[:i], s[i + 1 :]]", "[s[:i], 0 * s[:1], s[i + 1 :]]", "must be deleted"),
        ("whole - f", "-whole + f", "whole review's value less"),
        ("[s[:i], s[i + 1 :]]", "[s[i + 1 :], s[:i]]", "in their order"),
        ("torch.cat([s[:i], s[i + 1 :]])", "s[:i] + s[i + 1 :]", "joins them"),
    ],
}

RIGHT = {
    "ngrams": "return Counter(zip(*(words[start:] for start in range(n))))",
    "hits": "return (ngrams(summary, n) & ngrams(reference, n)).total()",
    "shares": """
sizes = in_summary, in_reference, (in_summary + in_reference) / 2
return np.array([found / max(size, 0.5) for size in sizes])""",
    "lcs_length": """
@functools.cache
def rest(i, j):
    if i == len(a) or j == len(b):
        return 0
    return max(rest(i + 1, j), rest(i, j + 1), (a[i] == b[j]) + rest(i + 1, j + 1))
return rest(0, 0)""",
    "paired_interval": """
rows = np.random.default_rng(0).integers(len(first), size=(draws, len(first)))
means = np.array(first)[rows].mean(1) - np.array(second)[rows].mean(1)
return np.percentile(means, [2.5, 97.5])""",
    "windows": "return y.unfold(1, C, 1).transpose(2, 3).flatten(2)",
    "score": "return torch.einsum('bsd,dc,btc->bts', keys, P, g)",
    "smooth": """
x = torch.where(mask[:, :, None], x, 0)
sums = [x[:, max(j - Q, 0) : j + Q + 1].sum(1) for j in range(x.shape[1])]
return torch.stack(sums, 1) * mask[:, :, None] / Q""",
    "attend": """
scores = scores - 1e9 * (~mask).unsqueeze(1)
weights = (scores - scores.amax(-1, keepdim=True)).exp()
weights = weights / weights.sum(-1, keepdim=True)
return [(weights[..., None] * values[:, None]).sum(2), weights]""",
    "greedy": """
words, total = [], 0
for _ in range(max_length):
    log_p = model([tuple(words)])[0]
    words.append(log_p.argmax())
    total += log_p.max()
    if words[-1] == END:
        break
return words, total""",
    "constrain": """
barred = torch.zeros_like(log_p).scatter(1, torch.tensor(prefixes).long(), -math.inf)
barred[:, END] = -math.inf if len(prefixes[0]) < min_length else 0
return log_p + barred""",
    "best_extensions": """
rows = enumerate(log_p.tolist())
every = [(totals[i] + p, i, w) for i, row in rows for w, p in enumerate(row) if p > -math.inf]
return sorted(every, reverse=True)[:k]""",
    "beam_search": """
beam, finished = {(): 0.0}, []
for _ in range(max_length):
    if beam:
        best = best_extensions(list(beam.values()), model(list(beam)), k)
        beam = {(*list(beam)[parent], word): total for total, parent, word in best}
        finished += [(words, beam.pop(words)) for words in list(beam) if END in words]
return [*beam.items(), *finished]""",
    "choose": "return finished[np.argmax([t * len(words) ** -alpha for words, t in finished])]",
    "elman": """
W1, W2, W3 = W.chunk(3, dim=1)
return 1 / (1 + torch.exp(-(W1 @ y.T + W2 @ h.T + W3 @ c.T).T - b))""",
    "read": """
scores = torch.einsum('bsd,bd->bs', keys, h * scale)
scores[~mask] = -1e9
return torch.einsum('bs,bsd->bd', scores.softmax(1), values), scores.softmax(1)""",
    "unroll": """
c, weights = look(h)
h = cell(ys[:, 0], h, c)
first = torch.cat([h, c], 1)[:, None], weights[:, None]
if ys.shape[1] == 1:
    return *first, h
*rest, h = unroll(ys[:, 1:], h, look, cell)
return *(torch.cat(pair, 1) for pair in zip(first, rest)), h""",
    "spread": "return -(weights * (weights + 1e-9).log2()).sum(1) / mask.float().sum(1).log2()",
    "to_ids": """
places = {word: len(ids) + j for j, word in reversed(list(enumerate(story)))}
return [(places | ids).get(word, UNK) for word in tokens]""",
    "share": """
u = u.unsqueeze(2)
attention = scores - scores.logsumexp(2, keepdim=True)
return log_vocabulary - F.softplus(-u), attention - F.softplus(u)""",
    "headline_loss": """
V, y = generated.shape[2], target[:, :, None]
one, other = generated.gather(2, y.clamp(max=V - 1)), pointed.gather(2, (y - V).clamp(min=0))
return -(torch.where(y < V, one, other) * (y != PAD)).sum((1, 2))""",
    "by_word": """
best, rows = generated.clone(), torch.arange(len(generated))
for j in range(pointed.shape[1]):
    best[rows, columns[:, j]] = best[rows, columns[:, j]].maximum(pointed[:, j])
return best""",
    "k_max_pool": """
rank = (x - 1e9 * ~mask[:, None]).argsort(descending=True).argsort()
return x[rank < k].view(*x.shape[:2], k)""",
    "inverted_loss": "return torch.nn.functional.softplus((logits[:, 0] - logits[:, 1]).abs())",
    "gradient_times_input": """
dials = torch.ones(len(s), requires_grad=True)
return torch.autograd.grad(loss(dials[:, None] * s).sum(), dials)[0]""",
    "extract": "return np.sort(np.argsort(-np.abs(scores), kind='stable')[:m])",
    "leave_one_out": "return np.array([f(s) - f(s[kept]) for kept in ~torch.eye(len(s)).bool()])",
}
