"""The words for each kind of credential, in the commoner languages."""

import string
from enum import Enum, auto


class Kind(Enum):
    PASSWORD = auto()
    PHRASE = auto()
    """Several words, such as a wallet's seed."""
    CODE = auto()
    """Mostly digits, such as a PIN."""
    KEY = auto()
    LOGIN = auto()
    """A user's name and a password together."""


def _listed(entries: str) -> list[str]:
    return [entry.replace("_", " ") for entry in entries.split()]


def _with_typos(word: str) -> list[str]:
    """Return the word's typos: one letter, not the first, dropped, doubled, changed or swapped."""
    cuts = [(word[:at], word[at], word[at + 1 :]) for at in range(1, len(word))]
    forms = [head + rest[:1] + letter + rest[1:] for head, letter, rest in cuts]
    for head, letter, rest in cuts:
        forms += [head + other + rest for other in ("", letter * 2, *string.ascii_lowercase)]
    return forms


# Words that name a credential even at the end of a longer word: PGPASSWORD, WLAN-Passwort,
# wifilösenord.
_ENDINGS = {
    Kind.PASSWORD: _with_typos("password")
    + _listed(
        """passwords pass_word passwd passcode pass_code paswrd psswd pswrd pswd
        passwort kennwort wachtwoord lösenord lösenordet passord passordet adgangskode adgangskoden
        kodeord salasana salasanani mot_de_passe contraseña contrasena contrasenya hasło haslo hasła
        jelszó jelszavam şifre şifrem şifresi sifre sifrem sifresi parolam parolası kata_sandi
        mật_khẩu mat_khau пароль пароля паролем κωδικός סיסמה סיסמא كلمة_المرور كلمة_السر رمز_عبور
        पासवर्ड รหัสผ่าน 密码 密碼 口令 パスワード 비밀번호 비번 암호"""
    ),
    Kind.PHRASE: _listed("passphrase pass_phrase passfrase phrase_secrète frase_semilla 助记词"),
    Kind.CODE: _listed(
        """geheimzahl pincode pinkod türcode zugangscode sicherheitscode bestätigungscode
        toegangscode digicode portkod 验证码 驗證碼 暗証番号 認証コード 인증번호"""
    ),
    Kind.KEY: _listed("secret token schlüssel sleutel ключ токен 密钥 秘钥 令牌 トークン キー"),
}
ANY_CODE = _listed("code codes combination combo código codigo codice kod kode код")
# Words that name a credential only as a whole word ("pin", but not "spin"). Many also need the
# right neighbours, which `meaning_of` checks.
_WORDS = {
    Kind.PASSWORD: _listed(
        """pass pwd pw psw pword passw p/w psk passkey pasw mdp senha clave parola heslo lozinka
        sandi answer word maiden_name"""
    ),
    Kind.PHRASE: _listed("phrase words seed mnemonic"),
    Kind.CODE: _listed(
        """bike_lock digits_on_the_back keypad keysafe key_safe lockbox padlock pin pins puk cvv
        cvv2 cvc otp totp 2fa mfa пин"""
    )
    + ANY_CODE,
    Kind.KEY: _listed("key apikey pat bearer jeton clé chave chiave klucz"),
    Kind.LOGIN: _listed(
        """login login_details login_info u/p logins logon log_in sign_in signin log_into logged_in
        logging_in signed_in log_on sign_into signing_in creds cred credential credentials auth
        account acct user zugangsdaten identifiants credenciales credenciais credenziali
        inloggegevens логин"""
    ),
}
KINDS = {word: kind for table in (_ENDINGS, _WORDS) for kind in table for word in table[kind]}
WHOLE_WORDS = frozenset(word for words in _WORDS.values() for word in words)
