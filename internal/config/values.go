package config

import (
	"encoding"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const day = 24 * time.Hour

// Size is a number of bytes, written plainly or with KB, MB or GB (powers of 1024).
type Size int64

var sizeUnits = [...]string{"", "KB", "MB", "GB"}

// UnmarshalText reads a size such as 25MB.
func (s *Size) UnmarshalText(text []byte) error {
	for power, unit := range sizeUnits {
		digits, ok := strings.CutSuffix(strings.ToUpper(string(text)), unit)
		if n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 32); ok && err == nil {
			*s = Size(n << (10 * power))
			return nil
		}
	}
	return errors.New("want a size such as 25MB")
}

func (s Size) String() string {
	power := 0
	for ; s > 0 && s%1024 == 0 && power < len(sizeUnits)-1; power++ {
		s /= 1024
	}
	return strconv.FormatInt(int64(s), 10) + sizeUnits[power]
}

// set gives a setting the value that text stands for, within the bounds of its tags.
func (d *decoder) set(v reflect.Value, text string, tag reflect.StructTag) error {
	shown := fmt.Sprintf("%.60q", text)
	if is := tag.Get("is"); is == "database" || is == "source" || is == "server" {
		shown = "this" // it may hold a password
	}
	if err := d.convert(v, strings.TrimSpace(text), tag); err != nil {
		return fmt.Errorf("cannot use %s: %w", shown, err)
	}
	return nil
}

func (d *decoder) convert(v reflect.Value, text string, tag reflect.StructTag) (err error) {
	if strings.ContainsRune(text, utf8.RuneError) {
		return errors.New("save the file as UTF-8")
	}
	if choices := strings.Fields(tag.Get("oneof")); len(choices) > 0 {
		if text = strings.ToLower(text); !slices.Contains(choices, text) {
			return fmt.Errorf("want one of %s", strings.Join(choices, ", "))
		}
	}
	if kind := tag.Get("is"); kind != "" && text != "" {
		if text, err = d.check(kind, text); err != nil {
			return err
		}
	}
	if err := parse(v, text); err != nil {
		return err
	}
	if least := reflect.New(v.Type()).Elem(); tag.Get("min") != "" && parse(least, tag.Get("min")) == nil && v.Int() < least.Int() {
		return fmt.Errorf("want at least %s", tag.Get("min"))
	}
	return nil
}

func parse(v reflect.Value, text string) (err error) {
	switch target := v.Addr().Interface().(type) {
	case *time.Duration:
		*target, err = parseDuration(text)
	case *netip.Prefix:
		*target, err = parseNetwork(text)
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	case *bool:
		*target, err = parseBool(text)
	case *float64:
		if *target, err = strconv.ParseFloat(text, 64); err != nil {
			err = errors.New("want a number such as 2 or -1.5")
		}
	case *int:
		if *target, err = strconv.Atoi(text); err != nil || *target < 0 {
			err = errors.New("want a whole number, not below 0")
		}
	default:
		v.SetString(text)
	}
	return err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("want true or false")
}

func parseDuration(text string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Duration(days) * day, nil
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New("want a time with its unit, such as 30s, 5m, 12h or 30d")
	}
	return duration, nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	text = strings.NewReplacer("[", "", "]", "").Replace(text) // as Postfix writes IPv6
	if address, err := netip.ParseAddr(text); err == nil {
		address = address.Unmap() // client addresses are unmapped too
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return network, errors.New("want an IP address or a network such as 192.0.2.0/24")
	}
	if network = network.Masked(); network.Addr().Is4In6() {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
	}
	return network, nil
}
