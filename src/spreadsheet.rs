//! CSV as spreadsheets read and save it.
