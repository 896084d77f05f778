package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// bashCompletion takes the case arms of the commands' flags, lint's flags, and the commands.
const bashCompletion = `_kprov_lint() {
  local current=${COMP_WORDS[COMP_CWORD]} words=
  if [[ $current == -* ]]; then
    case ${COMP_WORDS[1]} in
%s      *) words="%s" ;;
    esac
  elif [[ $COMP_CWORD -eq 1 ]]; then
    words="%s"
  fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _kprov_lint kprov-lint
`

func completion(c *cli.Context) error {
	var script string
	var err error
	switch shell := c.Args().First(); shell {
	case "bash":
		script = bashScript(c.App)
	case "zsh":
		script = "autoload -U +X bashcompinit && bashcompinit\n" + bashScript(c.App)
	case "fish":
		script, err = c.App.ToFishCompletion()
	default:
		err = oneOf("completion", shell, []string{"bash", "zsh", "fish"})
	}
	if err == nil {
		_, err = fmt.Fprint(c.App.Writer, script)
	}
	return err
}

func bashScript(app *cli.App) string {
	var arms strings.Builder
	var commands []string
	for _, command := range app.VisibleCommands() {
		commands = append(commands, command.Name)
		fmt.Fprintf(&arms, "      %s) words=%q ;;\n", command.Name, flagWords(command.Flags))
	}
	return fmt.Sprintf(bashCompletion, arms.String(), flagWords(app.Flags), strings.Join(commands, " "))
}

func flagWords(flags []cli.Flag) string {
	var words []string
	for _, flag := range flags {
		words = append(words, "--"+flag.Names()[0])
	}
	return strings.Join(words, " ")
}
