<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.lotuspick</groupId>
    <artifactId>bundles</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>localization-evaluation</artifactId>
  <description>Evaluates localization strategies, and detections by distance, on RGB-D directories</description>

  <dependencies>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>support</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>evaluation</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>localization</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
