"""The forms of the auxiliaries and commonest verbs, by which a clause is told from a phrase."""

from stilltrue.adapters.readers.english.certainty.words import vocabulary

BE = vocabulary("am is are was were")
HAVE = vocabulary("have has had")
MODALS = vocabulary("do does did can could will would shall should may might must")
AUXILIARIES = BE | HAVE | MODALS
IRREGULAR_PAST = vocabulary(
    """went got gone took made came gave found bought sold built wrote broke kept held won lost left
    spoke drove grew fell ran met paid sent saw ate drank flew slept taught brought became began
    chose knew thought told said heard felt spent swam sang wore stole threw caught forgot"""
)
UNCHANGED_PAST = vocabulary("quit put set cut hit read shut hurt let")
_SELDOM_NOUNS = vocabulary(
    """prefer enjoy eat speak own teach write want hate dislike love know think believe go come get
    give bring become begin send buy sell spend keep make take wear sing learn attend manage belong
    include contain require allow provide avoid expire depend accept receive remain seem say tell
    ask add remove create enable disable follow lose grow earn owe maintain like need play use
    pay"""
)
_OFTEN_NOUNS = vocabulary(
    """live work drive run study walk cook drink read ride swim travel visit watch help start stop
    move stay cost lead report support handle hold leave meet call look feel sleep smoke train
    volunteer commute cycle rent share plan open close ship store return raise serve host deploy
    build check fix set put cut quit turn try show answer reply cover charge offer review test log
    load save fail pass change update paint bake dance fly coach collect hope find see listen"""
)


def _third_person(verb: str) -> str:
    if verb[-1] == "y" and verb[-2] not in "aeou":
        return f"{verb[:-1]}ies"
    return verb + ("es" if verb.endswith(("s", "x", "ch", "sh", "o")) else "s")


_FORMS = {
    **dict.fromkeys(_SELDOM_NOUNS | _OFTEN_NOUNS, "base"),
    **dict.fromkeys(map(_third_person, _SELDOM_NOUNS | _OFTEN_NOUNS), "s"),
    **dict.fromkeys(IRREGULAR_PAST, "past"),
    **dict.fromkeys(AUXILIARIES, "auxiliary"),
}
SURELY_VERBS = AUXILIARIES | IRREGULAR_PAST | _SELDOM_NOUNS | {*map(_third_person, _SELDOM_NOUNS)}


def form_of(word: str) -> str | None:
    """Return "auxiliary", "base", "s", "past" or "ing", if the word could be a verb."""
    if word in _FORMS:
        return _FORMS[word]
    if len(word) > 3 and word.endswith("ed") and not word.endswith("eed") and word.isalpha():
        return "past"
    return "ing" if len(word) > 4 and word.endswith("ing") and "thing" not in word else None
