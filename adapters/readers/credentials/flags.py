"""Finds passwords that follow a command-line flag, as in `sshpass -p walnut`.

A flag that names the credential, such as `--password`, is found by `labels` instead.
"""

import re
from collections.abc import Iterator

from stilltrue.adapters.readers.credentials.values import looks_like_password, value_at
from stilltrue.adapters.readers.credentials.words import FUNCTION_WORDS, is_verb

# For each flag, a pattern for the commands in which it takes a credential.
_TOOLS = {
    "-p": r"login(?= (?:\S+ )?(?:-|$))|sshpass|mongo\w*|mosquitto_\w+|twine"
    r"|useradd|usermod|rdesktop|cqlsh|cypher-shell"
    r"|evil-winrm|psexec|keytool|ncftp\w*|unlock-keychain|create-keychain|az sql|jf|nats",
    "-P": r"sqlcmd|bcp|osql|isql|tsql|ipmitool|mosquitto_\w+|zip|unzip|ssh-keygen|security import",
    "-a": r"redis-\w+|valkey-cli",
    "-w": r"ldap\w+|add-\w+-password",
    "-N": r"ssh-keygen",
    "-k": r"openssl (?:enc|aes\S*)|nuget",
    "-A": r"snmp\w+",
    "-X": r"snmp\w+",
    "-c": r"snmp\w+",
    "-s": r"ldappasswd|slappasswd",
    "-b": r"gh secret set",
    "--body": r"gh secret set",
    "--secret-string": r"secretsmanager",
    "--value": r"secret set|SecureString",
}
# The tools that take a password straight after `-p`, with no space: `mysql -pwalnut`.
_ATTACHED = r"mongo\w*|mysql\w*|mariadb[\w-]*|7z[ar]?|rar|unrar|sshpass"
_FLAG = r"(?<= )(?:(--(?:body|secret-string|value))[ =]|(-[pPawNkAXcsb])( ?))"
_PORT = r"\d{2,4}|[\d.]+(?::\d+)+(?:/\w+)?"
_USER_FLAG = r" -(?:[uUl]|-user\w*)\b"


def flagged(text: str) -> Iterator[int]:
    """Yield the offset of each password that is a flag's argument, as in `redis-cli -a walnut`."""
    for flag in re.finditer(_FLAG, text) if " -" in text else ():
        value = value_at(text, flag.end())
        if not value or re.fullmatch(_PORT, value.text):
            continue
        line = text[max(flag.start() - 200, 0) : flag.start()].replace("\\\n", " ")
        command, name = re.split(r"\n|[|;] |&&", line)[-1], flag[1] or flag[2]
        if flag[2] and not flag[3]:
            fits = name in ("-p", "-P") and _runs(
                _ATTACHED if name == "-p" else _TOOLS[name], command
            )
        elif _runs(_TOOLS[name], command):
            fits = not (is_verb(value.text) and value.text.endswith("s"))  # "sshpass -p works"
        else:  # Whatever the tool, a password often follows a user's name.
            after_user = name in ("-p", "-P") and re.search(_USER_FLAG, command)
            fits = bool(after_user) and looks_like_password(value.text)
        if fits:
            yield flag.end()


def _runs(tools: str, command: str) -> bool:
    """Whether `command` runs a tool that matches `tools`, and isn't prose that mentions one.

    A word such as "the" after the tool's name shows prose, unless it is a flag's argument.
    """
    tool = re.match(rf".*(?<![\w-])(?:{tools})(?:\.exe)?(?![\w:-])", command)
    if not tool:
        return False
    words = command[tool.end() :].split()
    plain = (word for last, word in zip(["", *words], words, strict=False) if last[:1] != "-")
    return not any(len(word) > 1 and word in FUNCTION_WORDS for word in plain)
