package check

import (
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/phishgate/phishgate/internal/smtp/postfix"
)

// protection compares each of the gateway's paths into Postfix with port 25.
func (c *checker) protection(instance *postfix.Instance) {
	front := instance.Front(c.Config)
	if front.Retired && c.Listen != "" {
		c.ok("port 25's former settings are taken from main.cf and %s", instance.Former)
	}
	if c.Listen != "" {
		for _, address := range c.Upstream.Addresses {
			if l := instance.Listener(address); l != nil {
				c.gaps(address, front.GatewayGaps(c.Config, l), masterAdvice(front.GatewayListener(c.Config, address)))
			}
		}
		for _, loss := range front.LostToProxy(c.Config) {
			c.fail(loss.Remedy+"\nOr run the gateway as a milter.", "%s", loss.What)
		}
	}
	for _, address := range c.Upstream.ReleaseAddress {
		if l := instance.Listener(address); l != nil {
			gaps, advice := front.ReleaseGaps(c.Config, l), masterAdvice(front.ReleaseListener(c.Config, address))
			if strings.Contains(strings.Join(gaps, "\n"), "smtpd_milters lacks") {
				advice = "List a milter that only signs mail or checks its client in upstream.skip_on_release instead.\n" + advice
			}
			c.gaps(address, gaps, advice)
		}
	}
	if c.Milter.Listen != "" {
		c.wiring(instance)
		c.milterPort()
	}
}

func (c *checker) gaps(address string, gaps []string, advice string) {
	if len(gaps) == 0 {
		c.ok("%s keeps the checks of port 25", address)
	} else {
		c.fail("- "+strings.Join(gaps, "\n- ")+"\n"+advice, "%s does not check mail as port 25 did", address)
	}
}

// wiring makes sure that mail from outside goes through the milter.
func (c *checker) wiring(instance *postfix.Instance) {
	for _, front := range instance.Fronts(c.Config) {
		if front.Retired && c.Listen != "" {
			continue // the proxy has port 25, and the milter serves some other listener
		}
		var advice string
		main, master := front.Wiring(c.Config)
		if main != "" {
			advice = "Set this in main.cf, and run postfix reload:" + toCopy(main)
		}
		if master != "" {
			advice += fmt.Sprintf("Change these options of the service %s in master.cf, and run postfix reload:%s", front.Name, toCopy(master))
		}
		switch gap := front.MilterGap(c.Config); {
		case gap != "":
			c.fail(advice, "mail to the service %s does not reach the milter: %s", front.Name, gap)
		case front.Retired:
			c.fail("Restore the smtp inet line in master.cf, and run postfix reload.", "Postfix does not listen on port 25")
		case front.Settings["smtpd_proxy_filter"] != "":
			c.fail("Make the filter a content_filter, or run the gateway as a proxy.",
				"the service %s has an smtpd_proxy_filter, which hides messages from milters", front.Name)
		default:
			c.ok("the service %s calls the milter", front.Name)
		}
		if maps := front.Settings["smtpd_milter_maps"]; maps != "" {
			c.note("An entry there replaces smtpd_milters, so it must name the gateway too.", "smtpd_milter_maps is %s", maps)
		}
		if front.Settings["milter_default_action"] == "accept" {
			c.note("Set milter_default_action = tempfail in main.cf.", "while the gateway is down, mail passes unscanned")
		}
	}
}

// milterPort is no failure, since check also runs before the first start.
func (c *checker) milterPort() {
	conn, err := net.DialTimeout("tcp", c.Milter.Listen, 2*time.Second)
	if err != nil {
		c.note("Start the gateway: until then, Postfix defers the mail that is to pass the milter.", "nothing listens on %s", c.Milter.Listen)
		return
	}
	defer conn.Close()
	c.ok("the milter's port %s is open", c.Milter.Listen)
}
