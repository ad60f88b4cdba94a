package org.lotuspick.logging.internal;

import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/// The provider that SLF4J loads. The launcher derives `lotus.log.level` from `LOTUS_LOG`.
public final class LogProvider implements SLF4JServiceProvider {
  private final LogWriter writer =
      LogWriter.createForStandardError(System.getProperty("lotus.log.level", "off"));

  @Override
  public ILoggerFactory getLoggerFactory() {
    return name -> new WriterLogger(name, writer);
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0.99";
  }

  @Override
  public void initialize() {}
}
