package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// normalise rewrites the arguments as COMMAND FLAGS -- PATHS. The library stops reading flags at the
// first path, and knows no default command.
func normalise(app *cli.App, args []string) []string {
	var command, flags, paths []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			paths, i = append(paths, args[i+1:]...), len(args)
		case arg != "-" && strings.HasPrefix(arg, "-"):
			flags = append(flags, arg)
			if takesValue(app, strings.TrimLeft(arg, "-")) {
				if i++; i == len(args) {
					// Leave the flag last, so that the library says what it lacks.
					return slices.Concat(command, flags)
				}
				flags = append(flags, args[i])
			}
		case command == nil && paths == nil && (arg == "help" || app.Command(arg) != nil):
			command = []string{arg}
		default:
			paths = append(paths, arg)
		}
	}
	switch {
	case slices.ContainsFunc(flags, isOneOf("--version", "-v")):
		return []string{"--version"}
	case slices.ContainsFunc(flags, isOneOf("--help", "-h")):
		return append(command, "--help")
	case command == nil:
		command = []string{"lint"}
	}
	return slices.Concat(command, flags, []string{"--"}, paths)
}

func isOneOf(words ...string) func(string) bool {
	return func(word string) bool { return slices.Contains(words, word) }
}

func takesValue(app *cli.App, name string) bool {
	for _, command := range app.Commands {
		for _, flag := range command.Flags {
			if _, isSwitch := flag.(*cli.BoolFlag); !isSwitch && slices.Contains(flag.Names(), name) {
				return true
			}
		}
	}
	return false
}
