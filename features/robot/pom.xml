<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.lotuspick</groupId>
    <artifactId>features</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>lotuspick-robot</artifactId>
  <packaging>pom</packaging>
  <description>The product for a robot: inference, cameras, sinks and the shell</description>

  <profiles>
    <!-- Adds libtorch, which a robot needs only for CUDA or where oneDNN does not load. -->
    <profile>
      <id>torch</id>
      <dependencies>
        <dependency>
          <groupId>org.lotuspick</groupId>
          <artifactId>djl</artifactId>
          <version>${project.version}</version>
        </dependency>
        <dependency>
          <groupId>org.lotuspick</groupId>
          <artifactId>torch</artifactId>
          <version>${project.version}</version>
        </dependency>
      </dependencies>
    </profile>

    <!-- Adds ONNX Runtime, for ONNX files and where oneDNN does not load. With onnxruntime-gpu, for CUDA. -->
    <profile>
      <id>onnxruntime</id>
      <dependencies>
        <dependency>
          <groupId>org.lotuspick</groupId>
          <artifactId>onnx</artifactId>
          <version>${project.version}</version>
        </dependency>
        <dependency>
          <groupId>org.lotuspick</groupId>
          <artifactId>onnxruntime</artifactId>
          <version>${project.version}</version>
        </dependency>
        <dependency>
          <groupId>org.lotuspick</groupId>
          <artifactId>ort</artifactId>
          <version>${project.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
