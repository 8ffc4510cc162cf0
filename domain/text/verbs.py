"""The forms of English's auxiliaries and commonest verbs, by which a clause is told from a phrase."""

from functools import cache


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


BE = _words("am is are was were")
HAVE = _words("have has had")
MODALS = _words("do does did can could will would shall should may might must")
AUXILIARIES = BE | HAVE | MODALS
IRREGULAR_PAST = _words(
    """went got gone took made came gave found bought sold built wrote broke kept held won lost left
    spoke drove grew fell ran met paid sent saw ate drank flew slept taught brought became began
    chose knew thought told said heard felt spent swam sang wore stole threw caught forgot"""
)
# After "and", one of these starts a predicate. The others could as well be a plural noun.
NEVER_NOUNS = _words(
    """live prefer enjoy eat speak own teach write want hate dislike love know think believe go come
    get give bring become begin send buy sell spend keep make take wear sing learn attend manage
    belong include contain require allow provide avoid expire depend accept receive remain
    seem say tell ask add remove create enable disable follow lose grow earn owe maintain"""
)
_ALSO_NOUNS = _words(
    """work drive like need use run play study walk cook drink read ride swim travel visit watch
    help start stop move stay pay cost lead report support handle hold leave meet call look feel
    sleep smoke train volunteer commute cycle rent share plan open close ship store return raise
    serve host deploy build check fix set put cut quit turn try show answer reply cover charge
    offer review test log load save fail pass change update paint bake dance fly coach collect"""
)


@cache
def _forms() -> dict[str, tuple[str, str]]:
    found = {word: ("past", word) for word in IRREGULAR_PAST}
    for verb in NEVER_NOUNS | _ALSO_NOUNS:
        stem = f"{verb[:-1]}ie" if verb[-1] == "y" and verb[-2] not in "aeo" else verb
        ending = "es" if verb.endswith(("s", "x", "ch", "sh", "o")) else "s"
        found |= {verb: ("base", verb), stem + ending: ("s", verb)}
    return found


def form_of(word: str) -> str | None:
    """Return "auxiliary", "base", "s", "past" or "ing", if the word could be a verb."""
    if word in AUXILIARIES:
        return "auxiliary"
    if word in _forms():
        return _forms()[word][0]
    if len(word) > 3 and word.endswith("ed") and not word.endswith("eed") and word.isalpha():
        return "past"
    return "ing" if len(word) > 4 and word.endswith("ing") and "thing" not in word else None


def surely_a_verb(word: str) -> bool:
    """Whether it is hardly ever a noun or an adjective."""
    return (
        word in AUXILIARIES or word in IRREGULAR_PAST or _forms().get(word, "  ")[1] in NEVER_NOUNS
    )
