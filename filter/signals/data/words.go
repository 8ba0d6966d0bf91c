package data

var (
	// Roles are the words by which a department, not a person or a firm, names itself.
	Roles = set(`account accounts accounting admin administrator alert alerts billing booking bookings care center centre contact customer customers
		delivery department dept desk donotreply email finance helpdesk hello help hr info invoice invoices it mail mailbox mailer maintenance management marketing member
		members membership news newsletter no noreply not notice notification notifications notify office official online order orders payable payment
		payments payroll portal postmaster receipt receipts receivable reception reply reservations rewards sales secure security server service services shop store support
		system team update updates verification webmail
		admissions appointments change claims collections communications compliance control credit dispatch engineering events human legal
		noc operations procurement purchasing relations resources technical training
		einkauf personal vertrieb ventas cobros compras vendas ufficio contabilita compta facturatie
		abteilung benachrichtigung buchhaltung konto kundendienst kundenservice nachricht rechnung sicherheit versand
		atendimento aviso central cliente clientes comunicado conta equipe financeiro notificacao seguranca suporte
		administratie klantenservice melding assistance client comptabilite compte livraison securite
		atencion cuenta equipo facturacion notificacion seguridad servicio soporte amministrazione assistenza clienti servizio sicurezza
		biuro klienta ksiegowosc obsluga powiadomienie zespol`)

	// Reserved are the mailboxes that a mail provider gives to no customer.
	Reserved = set(`abuse admin billing help info no-reply noreply postmaster security service support team`)

	// LegalForms end a company's name.
	LegalForms = set(`inc incorporated ltd limited llc llp plc corp corporation co company group gmbh ag kg se ug ev bv nv sa sas sarl srl spa sl
		ltda pty oy ab aps`)

	// SmallWords stand between the words of a name.
	SmallWords = set(`the of and at from for by do de da del des der die das van von und et la le el il your ihr uw votre seu tu com www`)

	// Institutions are words in the names of banks and authorities, which have well-known domains.
	Institutions = set(`bank banco banque banca bancaire sparkasse police polizei policia politie interpol ministry ministerio ministere
		tribunal treasury finanzamt receita embassy wallet lottery`)

	// EastAsianInstitutions are the same in scripts without spaces, with card issuers and brokers.
	EastAsianInstitutions = Stems{"銀行", "银行", "証券", "证券", "證券", "カード", "カート\u3099", "税務", "税务", "警察", "公安", "信用金庫", "信用卡", "社保", "財政", "财政"}

	// Teams are the words with which an organisation signs: "The Acme Team".
	Teams = Stems{"team", "equipe", "equipo", "zespol"}

	// Copyrights stand before the name of the organisation that speaks.
	Copyrights = Stems{"©", "Copyright "}

	// Rights are the words of a copyright line that are not the name.
	Rights = set(`copyright c all rights right reserved alle rechte vorbehalten todos os los direitos derechos reservados tous droits reserves
		rechten voorbehouden tutti i diritti riservati`)

	// FooterLinks are in the texts of links that a reader is not asked to follow.
	FooterLinks = Stems{
		"unsub", "opt out", "opt-out", "preferences", "privacy", "terms", "legal", "imprint", "in browser", "in your browser", "web version", "view online",
		"abmeld", "abbestell", "austragen", "impressum", "datenschutz", "afmeld", "uitschrijv", "voorwaarden", "desinscri", "desabonn", "mentions",
		"confidentialit", "descadastr", "privacidad", "de baja", "disiscri", "wypisz", "prywatno", "配信停止", "退订",
	}

	// Bills make a text a bill. Objections are what a reader may want to do about one, and Alarms suggest that it is not the reader's.
	Bills = Stems{
		"invoice", "subscription", "renew", "charged", "debited", "purchase", "transaction", "your order", "payment",
		"rechnung", "abbuchung", "fatura", "cobranca", "factur", "abonnement", "fattura", "addebit", "faktur", "請求", "订单", "扣款",
	}
	Objections = Stems{"cancel", "refund", "stornier", "widerruf", "reembols", "annul", "rembours", "rimbors", "anulow", "キャンセル", "取消", "退款"}
	Alarms     = Stems{
		"not authori", "n't authori", "n’t authori", "unauthori", "dispute this", "did not make", "didn't make", "did not place", "didn't place", "did not order",
		"not you?", "n't you", "n’t you", "not recogni", "n't recogni", "nicht autorisiert", "nicht von ihnen", "no la reconoce", "no reconoce", "nao reconhec",
		"pas a l'origine", "niet herken", "non riconosc", "nie rozpozna", "身に覚え", "心当たり", "非本人",
	}

	// Currencies stand beside an amount, Payments in a text about paying one, and Approvals in one that allows it.
	Currencies = Stems{"$", "€", "£", "¥", "usd", "eur", "gbp", "chf", "pln", "zl", "円", "元"}
	Payments   = Stems{"pay", "wire", "transfer", " ach ", "zahl", "uberweis", "virement", "reglement", "pagar", "pago", "pagament", "betal", "bonifico", "przelew"}
	Approvals  = Stems{
		"approv", "authorised", "authorized", "signed off", "go ahead", "freigegeben", "genehmigt", "aprovado", "aprobado", "autorizado", "l'accord",
		"approuv", "goedgekeurd", "akkoord", "zatwierdz", "承認", "批准",
	}

	// Scopes are the parts of an account that an application has no need of merely to sign its user in.
	Scopes = Stems{"mail.", "files.", "contacts", "calendar", "sites.", "directory.", "gmail", "drive", "mail.google", ".default"}

	// Channels are brands that mail names as the way to reach somebody, without speaking for them.
	Channels = set(`Facebook Instagram WhatsApp LinkedIn Twitter TikTok YouTube Telegram Discord Snapchat Zoom Slack Webex GitHub`)

	// Passwords introduce the password of an attachment.
	Passwords = Stems{"password:", "password is", "passwort:", "kennwort:", "senha", "contrasena", "clave", "mot de passe :", "wachtwoord:", "haslo:", "密码"}

	// Accounts stand beside the number of a bank account.
	Accounts = Stems{"iban", "routing", "sort code", "account:", "account no", "account number", "swift", "bsb"}

	// QuotedFroms begin the line that names the writer of a quoted message. Each has one colon, at its end.
	QuotedFroms = Stems{"From:", "Von:", "De:", "De :", "Van:", "Da:", "Od:"}

	// Employers stand between a person's name and their organisation's.
	Employers = set(`from at von bei chez`)

	// Titles stand before a person's name.
	Titles = set(`mr mrs ms miss dr prof sir herr frau sr sra dra mme`)

	// GivenNames tell a person's name from an organisation's.
	GivenNames = set(`aaron abdul adam adrian adriana agnieszka ahmad ahmed aisha alan albert alberto alejandro alessandro alex alexander alexandra alexandre
		alfonso ali alice alicia aline alison amanda amit amy ana anders andre andrea andreas andres andrew andrzej andy angel angela anja ann anna anne
		annette anthony antoine antonio arjun arthur ashley barbara barry bart bas beatriz ben benjamin bernard bernd beth betty bill bob brad brandon brenda
		brett brian brigitte bruce bruno bryan camila camille carl carla carlos carmen carol carolina caroline carolyn catherine charles charlie charlotte chen
		cheryl chiara chloe chris christian christina christine christoph christophe christopher cindy claire clara claude claudia claudio colin craig cristina
		cynthia dan dana daniel daniela danielle danny dario darren dave david davide dawn dean debbie deborah denis denise dennis derek diana diane diego dieter
		dirk dmitry dominik dominique don donald donna doug douglas duncan dylan ed eduardo edward elena eli elisa elisabeth elizabeth ellen emily emma enrique
		eric erica erik erin eva evan ewa fabian fabio fatima federico felipe felix fernanda fernando fiona florian francesca francesco francis francisco francois
		frank frans fred frederic gabriel gabriela gary geoff georg george gerald gerard gerhard giovanni giulia giuseppe glenn gordon grace graham greg gregory
		guido guilherme guillaume gustavo guy hannah hans harald harry hassan heather hector heike helen helena helmut henk henri henrik henry hiroshi holly howard
		hugo ian ignacio igor ines ingrid irene isabel isabelle ivan jack jacob jacqueline jacques jaime jake jakub james jamie jan jana jane janet jason javier jay
		jean jeff jeffrey jennifer jenny jens jeremy jeroen jerome jerry jesse jessica jesus jill jim joachim joan joana joanna joanne joao joe joel joerg johan
		johann johannes john jon jonas jonathan joost jordan jorg jorge jose josef joseph josh joshua joyce juan judith judy julia julian juliana julie julien julio
		jurgen justin kai karen karin karl katarzyna kate katherine kathleen kathy katie katja katrin kees keith kelly ken kenji kenneth kevin kim kimberly klaus
		krzysztof kurt kyle larry lars laura lauren laurent lee lena leo leon leonardo leslie liam linda lisa lori louis louise luca lucas lucia lucy luigi luis
		luiz lukas luke lynn maarten magdalena manfred manuel marc marcel marcelo marcin marco marcos marcus marek margaret maria mariana marie marina mario marion
		marius mark markus marta martha martin martina mary mathieu matt matteo matthew matthias maurice max megan melanie melissa mia michael michal michel michele
		michelle miguel mike mohamed mohammad mohammed monica monika muhammad nadia nancy natalia natalie nathalie nathan neil nicholas nick nicola nicolas nicole
		niels nigel nina noah nora norbert olga oliver olivia olivier omar oscar owen pablo pamela paola paolo pascal pat patricia patrick paul paula paulo pawel pedro
		pete peter petra phil philip philipp philippe pierre pieter piotr priya rachel rafael rahul rainer raj ralf ralph ramon randy raquel raul ravi ray raymond
		rebecca renata rene ricardo richard rick rita rob robert roberto robin rodrigo roger roland rolf roman ron ronald rosa ross roy ruben russell ruth ryan sabine
		sally sam samantha samuel sandra sanjay sara sarah scott sean sebastian sebastien sergey sergio shannon sharon shawn silvia simon simone sofia sonia sophie
		stefan stefano stephan stephane stephanie stephen steve steven stuart sue susan susanne suzanne sven sylvie takashi tanja tara ted teresa terry thiago thierry
		thomas tiago tim timothy tina tobias todd tom tomas tomasz tony tracy travis trevor tyler ulrich ursula uwe valerie vanessa veronica victor victoria vincent
		vladimir walter wayne wei wendy werner will willem william wim wolfgang wouter xavier yan yuki yves zoe`)
)
