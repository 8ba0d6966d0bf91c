package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/phishgate/phishgate/"

// A package imports only from its own layer and those with a lower number.
var layers = map[string]int{"cmd": 5, "internal": 4, "filter": 3, "keywords": 2, "semantic": 2, "model": 1}

func layer(path string) int {
	top, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
	return layers[top]
}

func goList(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestImportsPointOneWay(t *testing.T) {
	service := regexp.MustCompile(`^net/http|smtp|milter|sql|pgx|goose`)
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...")) {
		paths := strings.Fields(line)
		importer := paths[0]
		for _, imported := range paths[1:] {
			upward := strings.HasPrefix(imported, module) && layer(imported) > layer(importer)
			forTests := strings.HasSuffix(importer, "/quotatest") && strings.HasSuffix(imported, "/testcost") // only tests import either
			sniffsOnly := importer == module+"filter/message" && imported == "net/http"                       // for DetectContentType
			if upward && !forTests || layer(importer) < layers["internal"] && service.MatchString(imported) && !sniffsOnly {
				t.Errorf("%s must not import %s", importer, imported)
			}
		}
	}
	if slices.Contains(strings.Fields(goList(t, "-deps", module+"filter")), module+"model/encoder") {
		t.Error("scoring must not need the transformer")
	}
}
