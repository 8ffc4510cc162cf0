"""The words that follow a credential's label when a text only talks about it.

Any other word is taken for the value, so that a password is masked however ordinary it looks.
"""

import re

from stilltrue.adapters.readers.english import grammar
from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.adapters.readers.english.verbs import AUXILIARIES, form_of

NUMBERS = vocabulary(
    """zero one two three four five six seven eight nine ten eleven twelve fifteen sixteen twenty
    thirty"""
)
FUNCTION_WORDS = (
    (grammar.ADVERBS | grammar.CONDITIONS | grammar.JOINS | grammar.OBJECTS | grammar.PREPOSITIONS)
    | (grammar.RELATIVES | grammar.SUBJECTS | AUXILIARIES | NUMBERS)
    | vocabulary(
        """about above across after again against ago ahead almost along alone also although among
        another any anymore anyway apart around aside away back be because been before behind being
        below beside besides beyond btw cannot cause cos coz cuz despite dont down dunno either else
        enough etc ever except far few fyi first haha he here hers how however idk iirc im imo
        inside instead ive kinda last later least less let like likely lmao lol many meanwhile mine
        more much myself itself neither next nope nor obvs often ok okay once one onto other others
        otherwise ours outside own past per pls plus plz pretty quite rather really right several
        since soon sorry sorta somehow somewhat such sure tbh thanks thank thats theirs therefore
        tho though throughout thus thx till today tomorrow tonight too towards twice u underneath
        unlike upon ur versus very via vs way well what whatever whats where whereas wherever
        whether whichever while why within yeah yes yesterday yet yours daily weekly monthly yearly
        hourly badly clearly simply surely truly fully partly fairly highly mainly nearly newly
        randomly rarely safely securely sadly strictly merely purely widely possibly easily half"""
    )
    | vocabulary(  # German, Dutch and the Scandinavian languages
        """aber auch auf aus bei beim bereits bitte das dein dem den der die dies doch ein eine
        einem einen einer falls für fürs ganz genau hier ich im immer jetzt kann kein keine leider
        mein meine mir mit nach nicht nie noch nun nur ob oder schon sehr seit sie so und uns unser
        viel vom von vor weil wenn wie wieder wir wirklich ziemlich zu zum zur danke hat wird wurde
        aan al als bij dat de een en erg geen het ik maar met mijn naar niet nog nu op te van veel
        voor alt att av ett för ikke inte jag jeg med meget men min mitt och og på til"""
    )
    | vocabulary(  # French, Spanish, Portuguese and Italian
        """à assez au aux avec bien ce celui cette chez dans déjà des du elle encore est et il je
        la le les ma mais même merci mes moi mon ne notre ou où par pas peu plus pour que qui
        sans si son sous sur toujours très trop un une votre ahora algo aquí como con cuando del
        demasiado el ese esta este está gracias las lo los más mi muy nada para pero por porque
        siempre sin su también tu una y ya agora ainda aquela com da do dos e em essa esse já mais
        mas meu minha muito na não nos obrigado os pela pelo sempre sua um uma adesso ancora che
        della di già grazie mia mio molto nel nella non ora quella sul sulla troppo"""
    )
    | vocabulary(  # Polish, Czech, Turkish, Finnish, Indonesian, Vietnamese and Russian
        """ale bardzo dla jak jest już moje nie się tak za zbyt moc není příliš ama bir bu çok değil
        için ne nedir ve ei ja liian mutta ada adalah anda apa belum dan itu saya sudah terlalu
        tidak yang của không là quá tôi был была в всё для его если есть же и из как мне мой на не
        нет но от очень слишком тот уже что"""
    )
)
DESCRIPTIONS = (
    vocabulary(
        """absent accurate active actual adequate alphanumeric alright ancient annoying arbitrary
        automatic available awesome awful awkward bad basic best better big blank bogus boring
        broken buggy case cheap classified clear common complete complex compulsory confidential
        confusing consistent constant convenient cool correct corrupt crap crazy critical crucial
        cumbersome current custom dangerous dead decent default different difficult done due dumb
        dynamic early easier easy effective embarrassing empty enormous equal equivalent essential
        excellent excessive expensive expiring explicit external fake false faulty fine forgotten
        free fresh frozen frustrating full funny garbage generic genuine gibberish given global gone
        good great handy hard harder hidden huge ideal identical important inactive independent
        insane internal irrelevant junk kept known lame large late legit lengthy live local long
        longer longest loose lost lowercase mandatory messy minimal missing modern nasty native
        necessary new newer nice nonsense normal null numeric obscure obsolete obvious odd offline
        old older online open opaque optional ordinary original outdated overkill overridden
        overwritten pending perfect permanent persistent personal plain plaintext cleartext
        pointless poor possible predictable present pricey private problematic public random ready
        real recent redundant regular relevant reset risky robust rubbish safe safer same secret
        secure sensitive sent separate set short shorter shown silly similar simple simpler single
        slow small solid special specific stale standard static stolen straightforward strange
        strict strong stronger strongest stuck stupid sufficient taken temporary terrible top tough
        tricky trivial true typical ugly unique universal uppercase useful usual valid visible vital
        weak weaker weird worse worst worth written wrong chosen thrown bound built held left made
        found read split spelt cut put got went exact entire whole multiple various certain
        following working changing failing leaking prone subject specific dependent compliant
        compatible redacted hardcoded ephemeral transient symmetric asymmetric opt paramount fast
        quick tiny bigger smaller larger high low distinct implicit impossible absolute absurd
        amazing anonymous appropriate brilliant busted caught clean clever dodgy efficient faster
        fantastic flaky forbidden hilarious horrid idiotic illegal intact legacy legal meant neat
        official paid partial pathetic popular rare readonly seen shit shitty significant stable
        told used unusual useless vague wonky breaking coming hanging loading resetting rotating
        saving showing syncing updating"""
    )
    | vocabulary(  # German, Dutch and the Scandinavian languages
        """abgelaufen alt anders bekannt einfach erforderlich falsch geheim geändert gesperrt
        gespeichert gleich gut gültig korrekt kurz lang leer neu richtig schlecht schwach sicher
        stark unbekannt ungültig unsicher vergessen verloren verschlüsselt weg zurücksetzen ändern
        fout geldig gewijzigd goed kort kwijt leeg ongeldig onjuist sterk veilig vergeten verkeerd
        verlopen verplicht zwak fel feil forkert glemt glömt svagt utgånget udløbet"""
    )
    | vocabulary(  # French, Spanish, Portuguese and Italian
        """bon court différent facile faible faux fort incorrecte invalide mauvais obligatoire perdu
        requis sûr valide vide caducada correcta corta débil diferente difícil fácil fuerte
        incorrecta incorrecto insegura inválida larga mala necesaria nueva obligatoria olvidada
        segura válida correta curta errada expirada forte fraca incorreta nova obrigatória
        corretta debole dimenticata errata lunga obbligatoria sbagliata scaduta sicura"""
    )
    | vocabulary(  # Polish, Czech, Turkish, Finnish, Indonesian and Vietnamese
        """błędne krótkie nieprawidłowe niepoprawne słabe wymagane złe špatné neplatné geçersiz
        hatalı yanlış väärä väärin vanhentunut lemah lupa salah sai"""
    )
)
# Nouns for what a credential has, where it is kept, or what surrounds it. After a label they name
# something else: `password_file` and "token limit" are no credentials.
PROPERTIES = vocabulary(
    """address age algorithm alias arn attempts auth authentication box budget button cache change
    changes char character characters chars check cmd column command complexity count date digest
    digit digits dialog dir email encoder encoding encryption endpoint entry env error errors
    expiration expires expiry field fields file files fingerprint flag form format function
    generator handler hash hasher hashing header help hint history id ids index input issue
    iterations label len length letter letters lifetime limit link list location login management
    manager managers max message method min minimum maximum mode name names number numbers option
    options page parameter path pattern placeholder policies policy port prefix problem prompt
    property protection provider recovery ref regex requirement requirements resets rotation rounds
    rule rules salt scheme scope screen security service setting settings setup size source stdin
    step storage store strength support symbol symbols text time timeout title ttl type uri url
    usage validation validator var variable vault verification version window word words

    advice app apps attack audit backend backup behavior behaviour book breach bug cleanup code
    config cracker data database details docs entropy example examples exchange expert feature dump
    etiquette fatigue fix flow guide habits hygiene ideas info information leak logic mechanism
    model module network notes part question questions request response section sharing spec string
    stuff system table thing tips tool theft reuse safety sync trouble update username value
    values"""
)
# Names of algorithms, protocols and password managers. "Password: bcrypt" gives no password.
SCHEMES = vocabulary(
    """aes argon ascii base bcrypt bitwarden blake dashlane ecdsa ed enpass fido hex hmac hs http
    https json jwt keepass keepassxc kerberos keychain keyring lastpass ldap luks md mfa nordpass
    ntlm oauth oidc okta pbkdf pgp pkcs rs rsa saml scram scrypt sha ssh ssl sso tls totp unicode
    utf uuid webauthn wep wpa yubikey"""
)
# Names of products that would look like a password with a version after them: `ubuntu22`.
PRODUCTS = vocabulary(
    """alpine amd android apache arm auth centos chrome debian django fedora firefox gpt grub gtk
    html ios ipad iphone ipv iso java linux macos mysql node office outlook php pixel postgres
    python raid rfc rhel smb sql sqlite ubuntu usb vue win windows"""
)
_VERBS = vocabulary(
    """accept access appear assert await break click confirm connect contact continue copy delete
    echo edit elif encrypt enter exist exit forget generate get go ignore import match mean paste
    pick print protect recover refer remember remind renew replace rotate select sign skip suck
    switch type unlock verify wait yield annoy crash drive guess hang happen hash lag leak log
    process prompt reject vanish"""
)
_PREFIXES = vocabulary("auto multi non one per pre re self single")
_ENDINGS = vocabulary("compliant dependent free in only out proof safe secret specific up use wide")
_DESCRIBING_FORM = (
    r"[a-z]{2,}[^e]ed|[a-z]{3,}(?:[ai]ble|less|ful|ous|[st]ive|ical|istic)|[a-z]*(?:where|thing"
    r"|body|times)"
    r"|[a-z]{2,}(?:al|ed|[ae]nt|ous|ful|ing|ive|[aeiu]te|[ai]b|ss|ct|ri)ly"
    r"|[a-z]+(?:n['’]t|['’](?:s|m|re|ve|ll|d))|(?:do|does|did|is|was|ca|wo|[cw]ould)nt"
    r"|\w{3,}(?:ée?|iert)"  # French and German participles
    r"|[а-яё]+(?:[ыио]й|[еёа]н|[еёиа]т|ся|[аие]л|ть)"  # Russian adjectives and verbs
)


def is_verb(word: str) -> bool:
    word = word.lower()
    return form_of(word) in ("base", "s", "past") or bool({word, word.removesuffix("s")} & _VERBS)


def describes(word: str) -> bool:
    """Whether `word` says what a thing is like, as "expired" and "case-sensitive" do."""
    word = word.lower()
    if word.count("-") == 1:
        first, last = word.split("-")
        return first in _PREFIXES or last in _ENDINGS or bool(re.fullmatch(_DESCRIBING_FORM, last))
    if re.fullmatch(r"\w{2,}ing", word):
        stem = word.removesuffix("ing")
        if any(map(is_verb, (stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)))):
            return True
    unprefixed = re.sub(r"^(?:in|un|non|over|mis)", "", word)
    return bool({word, unprefixed} & DESCRIPTIONS or re.fullmatch(_DESCRIBING_FORM, word))


def is_talk(word: str) -> bool:
    """Whether `word` is ordinary talk about credentials, and so is unlikely to be one.

    Examples are the words after "password" in "password expired", "password policy" and "password
    for".
    """
    word = word.lower()
    return word in FUNCTION_WORDS or word in PROPERTIES or word in SCHEMES or describes(word)
