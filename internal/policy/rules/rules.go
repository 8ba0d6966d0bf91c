// Package rules compiles and runs an admin's own conditions, which are written in the Expr language.
package rules

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
	"golang.org/x/text/unicode/norm"

	"github.com/phishgate/phishgate/filter"
)

// maxScore is more than it takes to turn any score around.
const maxScore = 50

// Source is a rule as the configuration has it. It has an Action, or a Score in log-odds.
type Source struct {
	Name   string        `yaml:"name" is:"line"`
	When   string        `yaml:"when"`
	Action filter.Action `yaml:"action" oneof:"quarantine tag deliver"`
	Score  float64       `yaml:"score"`
}

func (s Source) String() string {
	effect := string(s.Action)
	if effect == "" {
		effect = fmt.Sprintf("score %+g", s.Score)
	}
	return fmt.Sprintf("%s (%s when %s)", s.Name, effect, strings.Join(strings.Fields(s.When), " "))
}

// Rule is a compiled rule. It is safe for concurrent use.
type Rule struct {
	Source
	// PerRecipient is set if the condition names recipient, and so has an answer for each.
	PerRecipient bool

	program *vm.Program
	uses    []string // the names in the condition
	needs   costly
}

// A ConditionError is a mistake in a rule's When.
type ConditionError struct{ error }

// Compile checks a rule. codes are the reason codes that it may name besides the filter's.
func Compile(s Source, codes []string) (*Rule, error) {
	switch {
	case s.Name == "":
		return nil, errors.New("a rule needs a name, which the reasons show")
	case s.When == "":
		return nil, errors.New(`a rule needs a condition, such as when: 'subject contains "Wire"'`)
	case (s.Action == "") == (s.Score == 0):
		return nil, errors.New("a rule needs either an action or a score other than 0")
	case !(math.Abs(s.Score) <= maxScore):
		return nil, fmt.Errorf("the score must be from -%d to %[1]d", maxScore)
	}
	s.When = plain(s.When)
	r := &Rule{Source: s}
	if err := r.compile(codes); err != nil {
		if mistake, ok := errors.AsType[*file.Error](err); ok {
			err = r.describe(mistake)
		}
		return nil, ConditionError{err}
	}
	return r, nil
}

func (r *Rule) compile(codes []string) (err error) {
	if r.program, err = expr.Compile(r.When, expr.Env(Facts{}), directUnder, expr.AsBool(), expr.WarnOnAny()); err != nil {
		return err
	}
	// The program's own tree is optimised, and no longer as the admin wrote it.
	tree, err := parser.Parse(r.When)
	if err != nil {
		return err
	}
	walk(tree.Node, func(node ast.Node) {
		if name, ok := node.(*ast.IdentifierNode); ok {
			r.uses = append(r.uses, name.Value)
		}
	})
	r.PerRecipient = r.Uses("recipient")
	r.needs = costly{r.Uses("subject", "from", "from_name", "from_domain", "reply_to", "to", "history"), r.Uses("links"), r.Uses("history")}
	switch {
	case r.Uses("$env"):
		return errors.New("write the field's name without $env")
	case r.PerRecipient && r.Action == "":
		return errors.New("a message has one score for all its recipients, so a rule with a score takes recipients, not recipient")
	}
	return checkValues(tree.Node, codes)
}

// plain gives one spelling to texts that look the same, in a condition and in a message alike.
func plain(text string) string { return norm.NFC.String(strings.ReplaceAll(text, "\u00a0", " ")) }

// describe puts the library's error on one line.
func (r *Rule) describe(mistake *file.Error) error {
	text := mistake.Message
	if strings.HasPrefix(text, "unknown name") {
		text += " (a text needs quotes; the names are " + strings.Join(fieldNames(), ", ") + ")"
	} else if strings.HasSuffix(text, "token EOF") {
		text = "the condition ends too early (if it has a #, put single quotes around all of it)"
	}
	if rest := []rune(r.When); mistake.From < len(rest) {
		return fmt.Errorf("at %.30q: %s", string(rest[mistake.From:]), text)
	}
	return errors.New(text)
}

// Uses reports whether the condition has any of these names.
func (r *Rule) Uses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(r.uses, name) })
}

// Holds reports whether a message meets the condition.
func (r *Rule) Holds(m *Message) (bool, error) {
	if err := m.load(r); err != nil {
		return false, err
	}
	result, err := m.machine.Run(r.program, &m.Facts)
	if failure, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(failure.Message)
	}
	return result == true, err
}

type visitor func(ast.Node)

func (v visitor) Visit(node *ast.Node) { v(*node) }

// walk visits each node after its children.
func walk(root ast.Node, visit visitor) { ast.Walk(&root, visit) }
