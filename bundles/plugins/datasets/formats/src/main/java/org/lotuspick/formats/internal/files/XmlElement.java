package org.lotuspick.formats.internal.files;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;

/// An XML element, with the line on which it starts.
///
/// @param name in lower case
public record XmlElement(
    String name,
    int line,
    Map<String, String> attributes,
    StringBuilder content,
    List<XmlElement> children) {
  XmlElement(String name, int line) {
    this(
        name.toLowerCase(Locale.ROOT),
        line,
        new HashMap<>(),
        new StringBuilder(),
        new ArrayList<>());
  }

  /// Returns an empty string if the attribute `key` is missing.
  public String getAttribute(String key) {
    return attributes.getOrDefault(key, "");
  }

  public double getNumberAttribute(String key) {
    if (!attributes.containsKey(key)) {
      throw new BadInputException("<%s> lacks the attribute '%s'".formatted(name, key));
    }
    return TextFileReader.parseNumber(getAttribute(key).strip());
  }

  public double getNumberAttribute(String key, double defaultValue) {
    return getAttribute(key).isBlank() ? defaultValue : getNumberAttribute(key);
  }

  public Stream<XmlElement> streamChildren(String childName) {
    return children.stream().filter(child -> child.name.equals(childName));
  }

  public Optional<XmlElement> findChild(String childName) {
    return streamChildren(childName).findFirst();
  }

  /// The unstripped text of the first child named `childName`; empty if there is none.
  public String getChildText(String childName) {
    return findChild(childName).map(child -> child.content.toString()).orElse("");
  }

  public double parseChildNumber(String childName) {
    return findChild(childName)
        .orElseThrow(() -> new BadInputException("<%s> lacks <%s>".formatted(name, childName)))
        .parseNumber();
  }

  public double parseNumber() {
    return TextFileReader.parseNumber(content.toString().strip());
  }
}
