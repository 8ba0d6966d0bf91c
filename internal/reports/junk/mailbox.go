package junk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"github.com/phishgate/phishgate/internal/smtp/stamp"
	"github.com/phishgate/phishgate/internal/store/record"
)

const inbox = "INBOX"

// A Place is where a copy of a message lies.
type Place struct {
	Folder   string
	uid      imap.UID
	validity uint32
}

// Mailbox is one user's mailbox, during a Visit.
type Mailbox struct {
	// Junk is the folder that mail is moved to.
	Junk string

	client *imapclient.Client
	// folders are the user's own, and trash those of them from which nothing is taken.
	folders, trash []string
}

func open(client *imapclient.Client, junk string) (*Mailbox, error) {
	// The library's substitute for MOVE expunges, which could delete other mail.
	if !client.Caps().Has(imap.CapMove) {
		return nil, errors.New("the IMAP server lacks the MOVE extension (RFC 6851)")
	}
	namespaces := &imap.NamespaceData{}
	var err error
	if client.Caps().Has(imap.CapNamespace) {
		if namespaces, err = client.Namespace().Wait(); err != nil {
			return nil, err
		}
	}
	listed, err := client.List("", "*", &imap.ListOptions{ReturnSpecialUse: client.Caps().Has(imap.CapSpecialUse) && client.Caps().Has(imap.CapListExtended)}).Collect()
	if err != nil {
		return nil, err
	}
	m, named := &Mailbox{Junk: junk, client: client}, "Junk"
	if len(namespaces.Personal) > 0 {
		named = namespaces.Personal[0].Prefix + named
	}
	for _, folder := range listed {
		is := func(attributes ...imap.MailboxAttr) bool {
			return slices.ContainsFunc(folder.Attrs, func(a imap.MailboxAttr) bool { return slices.Contains(attributes, a) })
		}
		// Other people's folders, and views of the user's own.
		foreign := slices.ContainsFunc(slices.Concat(namespaces.Other, namespaces.Shared), func(n imap.NamespaceDescriptor) bool {
			return n.Prefix != "" && strings.HasPrefix(folder.Mailbox+string(folder.Delim), n.Prefix)
		})
		if foreign || is(imap.MailboxAttrNoSelect, imap.MailboxAttrNonExistent, imap.MailboxAttrAll, imap.MailboxAttrFlagged) {
			continue
		}
		if m.folders = append(m.folders, folder.Mailbox); is(imap.MailboxAttrJunk) {
			m.Junk = cmp.Or(m.Junk, folder.Mailbox)
		} else if is(imap.MailboxAttrTrash) {
			m.trash = append(m.trash, folder.Mailbox)
		}
	}
	m.Junk = cmp.Or(m.Junk, named)
	return m, nil
}

// Discarded reports whether a place is in Junk or the trash.
func (m *Mailbox) Discarded(p Place) bool {
	return p.Folder == m.Junk || slices.Contains(m.trash, p.Folder)
}

// Find returns the copies of the message with a stamp.ID in all the user's folders, oldest first in each.
// It marks nothing as read.
func (m *Mailbox) Find(message record.ID) (places []Place, _ error) {
	for _, folder := range m.folders {
		found, err := m.findIn(folder, message)
		if err != nil {
			return nil, fmt.Errorf("searching %s: %w", folder, err)
		}
		places = append(places, found...)
	}
	return places, nil
}

func (m *Mailbox) findIn(folder string, message record.ID) (places []Place, _ error) {
	selected, err := m.client.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil || selected.NumMessages == 0 {
		return nil, err
	}
	// The date spares the server from reading old mail. IMAP dates have no time zone, so the search starts some days early.
	found, err := m.client.UIDSearch(&imap.SearchCriteria{
		Since:  message.Time().Add(-48 * time.Hour),
		Header: []imap.SearchCriteriaHeaderField{{Key: stamp.ID, Value: message.String()}},
	}, nil).Wait()
	if err != nil || len(found.AllUIDs()) == 0 {
		return nil, err
	}
	// A search matches parts of a value, and some servers search attached messages too.
	header := &imap.FetchItemBodySection{Specifier: imap.PartSpecifierHeader, Peek: true}
	fetched, err := m.client.Fetch(imap.UIDSetNum(found.AllUIDs()...), &imap.FetchOptions{UID: true, BodySection: []*imap.FetchItemBodySection{header}}).Collect()
	for _, candidate := range fetched {
		if stampOf(candidate.FindBodySection(header)) == message {
			places = append(places, Place{folder, candidate.UID, selected.UIDValidity})
		}
	}
	return places, err
}

// stampOf returns the ID that the gateway put in a header. The Message-ID is of no use here: a
// sender can borrow one, or write it so that it changes on the way.
func stampOf(header []byte) record.ID {
	for field := range stamp.Spans(header) {
		if field.Is(stamp.ID) {
			id, _ := record.ParseID(string(field.Value)) // zero matches no message
			return id
		}
	}
	return 0
}

// ToJunk moves a copy to the Junk folder, which it creates if need be.
func (m *Mailbox) ToJunk(p Place) error {
	if !slices.Contains(m.folders, m.Junk) {
		if err := m.client.Create(m.Junk, nil).Wait(); err != nil {
			return fmt.Errorf("creating %s: %w", m.Junk, err)
		}
		m.folders = append(m.folders, m.Junk)
		_ = m.client.Subscribe(m.Junk).Wait() // the folder works without a subscription
	}
	return m.move(p, m.Junk)
}

// Restore moves a copy to a folder, or to the inbox if that folder is gone, and returns where it went.
func (m *Mailbox) Restore(p Place, folder string) (string, error) {
	if !slices.Contains(m.folders, folder) {
		folder = inbox
	}
	return folder, m.move(p, folder)
}

func (m *Mailbox) move(p Place, folder string) error {
	selected, err := m.client.Select(p.Folder, nil).Wait()
	if err == nil && selected.UIDValidity != p.validity {
		err = errors.New("the folder was replaced meanwhile")
	}
	if err == nil {
		_, err = m.client.Move(imap.UIDSetNum(p.uid), folder).Wait()
	}
	if err != nil {
		return fmt.Errorf("moving from %s to %s: %w", p.Folder, folder, err)
	}
	return nil
}
