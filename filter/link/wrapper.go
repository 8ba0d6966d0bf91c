package link

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// A wrapper is a redirector, run by a known company, whose links carry their target.
type wrapper struct {
	hosts  string // separated by spaces; *.example.com stands for its subdomains
	path   string // how the path begins
	target func(address) string
}

// anyGoogle stands for Google's search host in each country.
const anyGoogle = "google"

var wrappers = sync.OnceValue(func() map[string][]wrapper {
	byHost := map[string][]wrapper{}
	for _, w := range []wrapper{
		// Mail security products.
		{"*.safelinks.protection.outlook.com *.safelinks.protection.office365.us *.safelinks.protection.partner.outlook.cn safelinks.protection.outlook.com", "/", parameter("url")},
		{"statics.teams.cdn.office.net", "/evergreen-assets/safelinks/", parameter("url")},
		{"urldefense.proofpoint.com urldefense.com urldefense.us", "/", proofpoint},
		{"linkprotect.cudasvc.com", "/url", parameter("a")},
		{"secure-web.cisco.com", "/", segment(2)},
		{"*.protection.sophos.com", "/", encodedParameter("u")},
		{"*.trendmicro.com", "/wis/clicktime/", parameter("url")},
		{"clicktime.symantec.com clicktime.cloud.postoffice.net", "/", parameter("u", "U")},
		{"protect.fireeye.com protect2.fireeye.com", "/", parameter("u")},
		{"atpscan.global.hornetsecurity.com", "/", parameter("atp_url", "u")},
		{"protect.checkpoint.com url.avanan.click", "/v2/", checkPoint},
		{"scanmail.trustwave.com", "/", parameter("u")},
		{"linklock.titanhq.com", "/analyse", parameter("url")},
		{"urlsand.esvalabs.com", "/", parameter("u")},
		{"antiphishing.vadesecure.com", "/", parameter("u")},
		{"safe.menlosecurity.com", "/http", remainder("/")},
		{"deref-gmx.net deref-gmx.com deref-web.de deref-mail.com deref-1und1.de", "/", parameter("redirectUrl")},

		// Search engines and advertising.
		{anyGoogle, "/url", googleRedirect},
		{anyGoogle, "/amp/", amp("/amp/")},
		{anyGoogle, "/aclk", parameter("adurl")},
		{anyGoogle, "/travel/clk", parameter("pcurl")},
		{anyGoogle, "/translate", parameter("u")},
		{anyGoogle, "/website", parameter("u")},
		{"meet.google.com hangouts.google.com", "/linkredirect", parameter("dest")},
		{"notifications.google.com", "/g/p/", opaque},
		{"translate.googleusercontent.com", "/translate", parameter("u")},
		{"*.translate.goog", "/", translated},
		{"*.cdn.ampproject.org cdn.ampproject.org", "/c/", amp("/c/")},
		{"*.cdn.ampproject.org cdn.ampproject.org", "/v/", amp("/v/")},
		{"www.googleadservices.com googleadservices.com", "/pagead/aclk", parameter("adurl")},
		{"*.doubleclick.net", "/", doubleClick},
		{"googleweblight.com", "/", parameter("u", "lite_url")},
		{"www.bing.com bing.com cn.bing.com", "/ck/a", bing},
		{"www.bing.com bing.com", "/aclick", encodedParameter("u")},
		{"duckduckgo.com", "/l/", parameter("uddg")},
		{"r.search.yahoo.com", "/", yahoo},
		{"www.baidu.com baidu.com m.baidu.com", "/link", opaque},
		{"translate.yandex.com translate.yandex.ru", "/translate", parameter("url")},

		// Social networks and forums.
		{"l.facebook.com lm.facebook.com www.facebook.com m.facebook.com facebook.com l.messenger.com l.workplace.com", "/l.php", parameter("u")},
		{"www.facebook.com m.facebook.com facebook.com", "/flx/warn", parameter("u")},
		{"l.instagram.com l.threads.net l.threads.com l.wl.co", "/", parameter("u")},
		{"www.linkedin.com linkedin.com", "/redir/", parameter("url")},
		{"www.linkedin.com linkedin.com", "/safety/go", parameter("url")},
		{"www.linkedin.com linkedin.com", "/slink", opaque},
		{"www.youtube.com youtube.com m.youtube.com", "/redirect", parameter("q")},
		{"slack-redir.net", "/link", parameter("url")},
		{"www.tiktok.com tiktok.com", "/link/", parameter("target")},
		{"vk.com m.vk.com away.vk.com vk.ru", "/away", parameter("to")},
		{"out.reddit.com", "/", parameter("url")},
		{"t.umblr.com", "/redirect", parameter("z")},
		{"steamcommunity.com", "/linkfilter", parameter("url", "u")},
		{"medium.com", "/r/", parameter("url")},
		{"disq.us", "/url", parameter("url")},
		{"exit.sc gate.sc", "/", parameter("url")},
		{"www.evernote.com", "/OutboundRedirect.action", parameter("dest")},
		{"www.pinterest.com", "/offsite", parameter("url")},
		{"link.zhihu.com", "/", parameter("target")},
		{"href.li anonym.to", "/", func(a address) string { return a.query }},

		// Mailing services and affiliate networks.
		{"*.awstrack.me", "/L0/", segment(2)},
		{"mandrillapp.com", "/track/click", mandrill},
		{"click.pstmrk.it track.pstmrk.it", "/", postmark},
		{"*.mjt.lu", "/lnk/", mailjet},
		{"*.convertkit-mail.com *.convertkit-mail2.com *.convertkit-mail3.com *.convertkit-mail4.com *.kit-mail3.com *.kit-mail6.com", "/", lastSegmentEncoded},
		{"e.customeriomail.com track.customer.io e-eu.customeriomail.com", "/e/c/", jsonSegment(3, "href")},
		{"substack.com", "/redirect/2/", jsonSegment(3, "e")},
		{"*.acemlna.com *.acemlnb.com *.acemlnc.com *.acemlnd.com", "/Prod/link-tracker", encodedParameter("redirectUrl")},
		{"mailtrack.io", "/", parameter("url")},
		{"t.yesware.com", "/tt/", afterSegments(5)},
		{"via.intercom.io *.intercom-mail.com *.intercom-clicks.com", "/", parameter("url")},
		{"click.icptrack.com", "/icp/", parameter("destination")},
		{"links.govdelivery.com", "/track", govDelivery},
		{"links-1.govdelivery.com links-2.govdelivery.com", "/CL0/", segment(2)},
		{"go.redirectingat.com go.skimresources.com", "/", parameter("url")},
		{"redirect.viglink.com", "/", parameter("u", "out")},
		{"click.linksynergy.com", "/deeplink", parameter("murl")},
		{"www.awin1.com", "/cread.php", parameter("ued", "p")},
	} {
		for host := range strings.FieldsSeq(w.hosts) {
			host = strings.TrimPrefix(host, "*")
			byHost[host] = append(byHost[host], w)
		}
	}
	return byHost
})

// wrappersOn returns the wrappers that a host runs.
func wrappersOn(host string) []wrapper {
	if host == anyGoogle || host == "" {
		return nil
	}
	byHost := wrappers()
	candidates := byHost[host]
	for rest := host; candidates == nil; {
		dot := strings.IndexByte(rest[1:], '.')
		if dot < 0 {
			break
		}
		rest = rest[dot+1:]
		candidates = byHost[rest]
	}
	if isGoogle(host) {
		return slices.Concat(candidates, byHost[anyGoogle])
	}
	return candidates
}

// unwrap reports whether a is one of its host's wrappers, and returns its target if that can be read.
func unwrap(a address, candidates []wrapper) (target string, isWrapper bool) {
	if candidates == nil {
		return "", false
	}
	path := "/" + strings.TrimLeft(unescape(a.path), "/")
	for _, w := range candidates {
		if strings.HasPrefix(path, w.path) {
			target = w.target(a)
			return target, target != "" || len(a.path)+len(a.query) > 1 // a wrapper's home page wraps nothing
		}
	}
	return "", false
}

// isGoogle matches google.com and the country domains, with the subdomains that redirect.
func isGoogle(host string) bool {
	subdomain, suffix, found := strings.Cut(host, "google.")
	if !found {
		return false
	}
	switch subdomain {
	case "", "www.", "maps.", "images.", "cse.", "translate.", "news.", "plus.", "clients1.", "encrypted.", "adservice.", "sites.", "m.":
	default:
		return false
	}
	if suffix == "com" {
		return true
	}
	// google.co.uk is Google's, but google.co.com or google.com.example could be anybody's.
	country := strings.TrimPrefix(strings.TrimPrefix(suffix, "com."), "co.")
	domain, private := registered(host)
	return len(country) == 2 && !private && domain == "google."+suffix
}

func opaque(address) string { return "" }

// withScheme completes a target that a wrapper gives without its scheme.
func withScheme(target string) string {
	target = strings.TrimSpace(target)
	if target == "" || HasWebScheme(target) {
		return target
	}
	target = strings.TrimPrefix(target, "//")
	host := target[:indexOrEnd(target, "/?#")]
	if !strings.Contains(host, ".") || strings.ContainsAny(host, "@") {
		return ""
	}
	return "http://" + target
}

// parameter reads the target from the query. If two parameters give different
// targets, one may be a decoy, so there is none.
func parameter(names ...string) func(address) string {
	return decodedParameter(unescape, names)
}

func encodedParameter(names ...string) func(address) string {
	return decodedParameter(func(value string) string {
		if target := decodeTarget(value); target != "" {
			return target
		}
		return fromBase64(value)
	}, names)
}

func decodedParameter(decode func(string) string, names []string) func(address) string {
	return func(a address) (target string) {
		for name, value := range parameters(a.query) {
			if !slices.Contains(names, unescape(name)) {
				continue
			}
			switch value = withScheme(decode(value)); {
			case target == "":
				target = value
			case value != "" && value != target:
				return ""
			}
		}
		return target
	}
}

// pathSegment returns the nth segment of the path, counted from 1.
func pathSegment(a address, n int) string {
	if segments := strings.SplitN(a.path, "/", n+2); len(segments) > n {
		return segments[n]
	}
	return ""
}

func segment(n int) func(address) string {
	return func(a address) string { return withScheme(unescape(pathSegment(a, n))) }
}

func lastSegmentEncoded(a address) string {
	return decodeTarget(a.path[strings.LastIndexByte(a.path, '/')+1:])
}

// afterPath returns the rest of the address from an offset in its path.
func afterPath(a address, offset int) string {
	start := len("https://") + strings.IndexByte(a.href[len("https://"):], '/')
	return a.href[start+offset:]
}

func remainder(prefix string) func(address) string {
	return func(a address) string {
		if !strings.HasPrefix(a.path, prefix) {
			return ""
		}
		return afterPath(a, len(prefix))
	}
}

func afterSegments(n int) func(address) string {
	return func(a address) string {
		if segments := strings.SplitN(afterPath(a, 0), "/", n+1); len(segments) > n {
			return withScheme(segments[n])
		}
		return ""
	}
}

// jsonField returns a string field of a JSON object.
func jsonField(object, name string) (value string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(object), &fields) != nil || json.Unmarshal(fields[name], &value) != nil {
		return ""
	}
	return value
}

// jsonSegment reads a path segment that holds a JSON object in base64, perhaps followed by a signature.
func jsonSegment(n int, field string) func(address) string {
	return func(a address) string {
		encoded, _, _ := strings.Cut(pathSegment(a, n), ".")
		return jsonField(fromBase64(encoded), field)
	}
}
