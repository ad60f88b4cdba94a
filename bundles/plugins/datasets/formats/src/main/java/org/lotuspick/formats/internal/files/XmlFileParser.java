package org.lotuspick.formats.internal.files;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.ext.DefaultHandler2;

/// Parses XML files, one at a time.
public final class XmlFileParser extends DefaultHandler2 {
  /// The maximum size of a file that is streamed with [#forEachChild].
  private static final int MAX_STREAMED_MEBIBYTES = 512;

  /// The root element starts within this many bytes of a label file.
  private static final int HEADER_BYTES = 4096;

  private static final Pattern ROOT_NAME =
      Pattern.compile("<(?:!DOCTYPE\\s+)?([A-Za-z_][-\\w.:]*)");
  private static final Pattern COMMENT = Pattern.compile("(?s)<!--.*?(-->|$)");

  private final Charset encoding;
  private final SAXParser parser;
  private final Deque<XmlElement> openElements = new ArrayDeque<>();
  private @Nullable Locator documentLocator;
  private @Nullable XmlElement root;
  private @Nullable Consumer<XmlElement> childVisitor;

  /// @param encoding if it is not UTF-8, it overrides what a file declares
  public XmlFileParser(Charset encoding) {
    this.encoding = encoding;
    try {
      parser = SAXParserFactory.newDefaultInstance().newSAXParser();
      parser.setProperty("http://xml.org/sax/properties/lexical-handler", this);
      parser.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
    } catch (ParserConfigurationException | SAXException e) {
      throw new IllegalStateException(e);
    }
  }

  /// Reads a whole file, and returns its root element.
  ///
  /// @throws AnnotationParseException if the file is not valid XML, or has a DOCTYPE
  public XmlElement readRootElement(Path file) {
    childVisitor = null;
    return parse(file, TextFileReader.MAX_MEBIBYTES);
  }

  /// Visits the children of the root element, of which only one is in memory at a time.
  ///
  /// @throws AnnotationParseException if the file is not valid XML, or has a DOCTYPE
  public void forEachChild(Path file, Consumer<XmlElement> visitor) {
    childVisitor = visitor;
    parse(file, MAX_STREAMED_MEBIBYTES);
  }

  /// The lowercase name of the root element, even if `file` is malformed or in an unknown encoding;
  /// empty if it has none.
  public static Optional<String> findRootName(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      var bytes = new ByteArrayInputStream(in.readNBytes(HEADER_BYTES));
      String header =
          TextFileReader.decodeStream(bytes, StandardCharsets.UTF_8, CodingErrorAction.REPLACE)
              .readAllAsString();
      return ROOT_NAME
          .matcher(COMMENT.matcher(header).replaceAll(""))
          .results()
          .map(tag -> tag.group(1).toLowerCase(Locale.ROOT))
          .findFirst();
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  private XmlElement parse(Path file, int maxMebibytes) {
    openElements.clear();
    root = null;
    try (InputStream in = TextFileReader.open(file, maxMebibytes)) {
      parser.parse(
          encoding.equals(StandardCharsets.UTF_8)
              ? new InputSource(in)
              : new InputSource(
                  TextFileReader.decodeStream(in, encoding, CodingErrorAction.REPORT)),
          this);
      return requireNonNull(root);
    } catch (SAXException e) {
      int line = e instanceof SAXParseException cause ? Math.max(0, cause.getLineNumber()) : 0;
      throw e.getException() instanceof CharConversionException
          ? createEncodingException(file, line)
          : new AnnotationParseException(file, line, "not valid XML: " + e.getMessage());
    } catch (CharacterCodingException _) {
      throw createEncodingException(file, 0);
    } catch (IOException e) {
      throw AnnotationParseException.of(file, e);
    }
  }

  private AnnotationParseException createEncodingException(Path file, int line) {
    String message = "the text " + TextFileReader.describeEncodingMismatch(encoding);
    return new AnnotationParseException(file, line, message);
  }

  @Override
  public void setDocumentLocator(Locator locator) {
    documentLocator = locator;
  }

  /// The parser calls this before it reads any declaration of the DTD.
  @Override
  public void startDTD(String name, @Nullable String publicId, @Nullable String systemId)
      throws SAXException {
    throw new SAXParseException(
        "a DOCTYPE is not accepted, so that no entity is resolved", documentLocator);
  }

  @Override
  public void startElement(String uri, String localName, String name, Attributes attributes)
      throws SAXException {
    if (openElements.size() >= TextFileReader.MAX_NESTING) {
      throw new SAXParseException(
          "nested past the limit of %d levels".formatted(TextFileReader.MAX_NESTING),
          documentLocator);
    }
    XmlElement element = new XmlElement(name, requireNonNull(documentLocator).getLineNumber());
    for (int i = 0; i < attributes.getLength(); i++) {
      element.attributes().put(attributes.getQName(i), attributes.getValue(i));
    }
    if (openElements.isEmpty()) {
      root = element;
    } else if (childVisitor == null || openElements.size() > 1) {
      openElements.getFirst().children().add(element);
    }
    openElements.push(element);
  }

  @Override
  public void endElement(String uri, String localName, String name) {
    XmlElement element = openElements.pop();
    if (childVisitor != null && openElements.size() == 1) {
      childVisitor.accept(element);
    }
  }

  @Override
  public void characters(char[] text, int start, int length) {
    openElements.getFirst().content().append(text, start, length);
  }
}
